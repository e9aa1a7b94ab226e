/** The options, declared once, and their values from every place a user can set them. */
@Internal
@NullMarked
package io.maxcompute.connector.common.config;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
