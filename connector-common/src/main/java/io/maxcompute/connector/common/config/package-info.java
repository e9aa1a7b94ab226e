/** The options, declared once, and their values from every place a user can set them. */
@NullMarked
package io.maxcompute.connector.common.config;

import org.jspecify.annotations.NullMarked;
