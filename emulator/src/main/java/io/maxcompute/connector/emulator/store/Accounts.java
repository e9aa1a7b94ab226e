package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.annotation.Internal;
import io.maxcompute.connector.emulator.annotation.PublicApi;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The access keys that the emulator knows. */
@PublicApi
public final class Accounts {
  private final Map<String, String> secrets = new ConcurrentHashMap<>();
  private final Map<String, Set<String>> tokens = new ConcurrentHashMap<>();
  private final Map<String, Set<String>> projects = new ConcurrentHashMap<>();
  private final Set<String> revoked = ConcurrentHashMap.newKeySet();
  private final Map<String, Set<String>> tableGrants = new ConcurrentHashMap<>();
  private final Map<String, Set<Privilege>> projectGrants = new ConcurrentHashMap<>();

  /** Adds a key that may use every project. */
  public Accounts add(String keyId, String secret) {
    secrets.put(keyId, secret);
    return this;
  }

  /** Adds a key that works only with a security token; a key may be given several. */
  public Accounts addTemporary(String keyId, String secret, String token) {
    tokens.computeIfAbsent(keyId, id -> ConcurrentHashMap.newKeySet()).add(token);
    return add(keyId, secret);
  }

  /** Refuses a key id, or a security token, as expired. */
  public Accounts revoke(String keyIdOrToken) {
    revoked.add(keyIdOrToken);
    return this;
  }

  /** Confines a key to these projects. */
  public Accounts restrict(String keyId, String... allowedProjects) {
    projects.put(keyId, Set.of(allowedProjects));
    return this;
  }

  /**
   * Leaves a key only its own tables and these, named {@code project.table} or {@code
   * project.schema.table}, and no privilege on any project.
   */
  public Accounts grantOnlyTables(String keyId, String... tables) {
    tableGrants.put(
        keyId,
        Stream.of(tables)
            .map(name -> name.toLowerCase(Locale.ROOT).replace(".default.", "."))
            .collect(Collectors.toSet()));
    return this;
  }

  /** Gives a key that has only grants on tables these privileges on its projects. */
  public Accounts grantOnProject(String keyId, Privilege... privileges) {
    projectGrants.put(keyId, Set.of(privileges));
    return this;
  }

  @Internal
  public boolean hasOnlyGrants(String keyId) {
    return tableGrants.containsKey(keyId);
  }

  @Internal
  public void require(String keyId, Privilege privilege, String project) {
    if (hasOnlyGrants(keyId) && !projectGrants.getOrDefault(keyId, Set.of()).contains(privilege)) {
      throw ServiceError.denied(privilege.action, project);
    }
  }

  @Internal
  public void require(String keyId, Table table) {
    Set<String> granted = tableGrants.get(keyId);
    if (granted != null && !table.owner.equals(keyId) && !granted.contains(table.name.toString())) {
      throw ServiceError.denied("Describe", table.name.project() + "/tables/" + table.name.table());
    }
  }

  @Internal
  public boolean mayUse(String keyId, String project) {
    Set<String> allowed = projects.get(keyId);
    return allowed == null || allowed.contains(project);
  }

  /** The secret that a request with this key and token must be signed with. */
  @Internal
  public String secret(String keyId, @Nullable String token) {
    String secret = secrets.get(keyId);
    if (secret == null || (token == null && revoked.contains(keyId))) {
      throw unauthorized("The access key id does not exist, or has expired");
    }
    Set<String> valid = tokens.get(keyId);
    if (token == null ? valid != null : valid == null || !valid.contains(token)) {
      throw unauthorized("The security token is missing or invalid");
    }
    if (token != null && (revoked.contains(token) || revoked.contains(keyId))) {
      // The real status is unknown. 403 is the hardest for a client, since it also means a missing
      // grant.
      throw new ServiceError(403, "AuthenticationRequestExpired", "The security token has expired");
    }
    return secret;
  }

  private static ServiceError unauthorized(String reason) {
    return new ServiceError(401, "Unauthorized", "ODPS-0410051:Invalid credentials - " + reason);
  }
}
