/** The service's operations: metadata, SQL, and Tunnel sessions. */
@NullMarked
package io.maxcompute.connector.common.service;

import org.jspecify.annotations.NullMarked;
