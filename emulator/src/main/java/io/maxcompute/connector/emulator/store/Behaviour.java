package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.annotation.PublicApi;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Switches for where deployments differ, or where the service's answer is not known. */
@PublicApi
public final class Behaviour {
  /** What a request for the Arrow format gets. */
  public enum Arrow {
    SUPPORTED,
    /** 405 {@code MethodNotAllowed}. */
    REFUSED,
    /** The parameter is overlooked, so the record format is sent and expected. */
    IGNORED
  }

  /** What the status of an upload or upsert session is once its lifetime is over. */
  public enum OldSessions {
    /** {@code expired}, whether it was committed or not. */
    EXPIRED,
    /** 404, whether it was committed or not. */
    FORGOTTEN,
    /** Still committed if it was, otherwise {@code expired}. */
    REMEMBERED
  }

  /** What a version 4 signature gets. The refusals are those after which PyODPS tries version 2. */
  public enum V4 {
    ACCEPTED,
    /** 400 {@code InvalidParameter}, with ODPS-0410051. */
    INVALID_CREDENTIALS,
    /** 500 {@code InternalServerError}, with "need ak v3 support". */
    KEY_TOO_OLD,
    /** 500 {@code InternalServerError}, with "accesskey acl denied". */
    ACL_DENIED,
    /** 401 {@code Unauthorized}, with "invalid or missing". */
    UNKNOWN_HEADER
  }

  /** The sizes and record counts that the API gives for tables and partitions. */
  public enum Statistics {
    CURRENT,
    /** As they were before each partition's latest write. */
    LAGGING,
    /** -1. */
    UNKNOWN
  }

  private volatile Arrow arrow = Arrow.SUPPORTED;
  private volatile OldSessions oldSessions = OldSessions.EXPIRED;
  private volatile boolean quotas = true;
  private volatile @Nullable String advertisedTunnel;
  private volatile boolean dateTransform;
  private volatile boolean secondCommitSucceeds;
  private volatile boolean rejectOverlappingCommits;
  private volatile Duration commitDuration = Duration.ZERO;
  private volatile boolean forgetFinishedUpserts;
  private volatile int partitionPageSize = 1000;
  private volatile boolean emptyPartitionPages;
  private volatile int initiatingPolls = 1;
  private volatile boolean denyCreateTable;
  private volatile Duration clockSkew = Duration.ZERO;
  private volatile Duration instanceListingDelay = Duration.ZERO;
  private volatile boolean schemaSyntaxByDefault;
  private volatile boolean schemaEvolution;
  private volatile Duration guidMemory = Duration.ofDays(1);
  private volatile boolean refuseTransactionalDownloads;
  private volatile V4 v4Signatures = V4.ACCEPTED;
  private volatile Statistics statistics = Statistics.CURRENT;

  private final StorageBehaviour storage = new StorageBehaviour();

  /** The switches of the Storage API. */
  public StorageBehaviour storage() {
    return storage;
  }

  /** Refuses Arrow and any {@code quotaName}. */
  public Behaviour oldPrivateCloud() {
    quotas = false;
    return arrow(Arrow.REFUSED);
  }

  public boolean hasQuotas() {
    return quotas;
  }

  public Behaviour arrow(Arrow support) {
    arrow = support;
    return this;
  }

  public Arrow arrow() {
    return arrow;
  }

  public Behaviour oldSessions(OldSessions answer) {
    oldSessions = answer;
    return this;
  }

  public OldSessions oldSessions() {
    return oldSessions;
  }

  /** Makes discovery name this Tunnel endpoint, such as another emulator's. */
  public Behaviour advertiseTunnel(String endpoint) {
    advertisedTunnel = endpoint.replaceFirst("^https?://", "");
    return this;
  }

  public @Nullable String advertisedTunnel() {
    return advertisedTunnel;
  }

  /** Sends {@code odps-tunnel-date-transform: true} with sessions. Values are not changed. */
  public Behaviour dateTransform(boolean announce) {
    dateTransform = announce;
    return this;
  }

  public boolean dateTransform() {
    return dateTransform;
  }

  /** Answers the commit of a committed session with success, not {@code StatusConflict}. */
  public Behaviour secondCommitSucceeds(boolean succeeds) {
    secondCommitSucceeds = succeeds;
    return this;
  }

  public boolean secondCommitSucceeds() {
    return secondCommitSucceeds;
  }

  /**
   * Fails a commit with {@code MetaTransactionFailed} while another is under way on its table.
   * Commits then take 100 ms, unless a duration is set.
   */
  public Behaviour rejectOverlappingCommits(boolean reject) {
    rejectOverlappingCommits = reject;
    return reject && commitDuration.isZero() ? commitDuration(Duration.ofMillis(100)) : this;
  }

  public boolean rejectOverlappingCommits() {
    return rejectOverlappingCommits;
  }

  /** The real time for which a committing upload session shows as {@code closing}. */
  public Behaviour commitDuration(Duration duration) {
    commitDuration = duration;
    return this;
  }

  public Duration commitDuration() {
    return commitDuration;
  }

  /** Answers {@code UpsertSessionNotFound} as soon as a session is committed or aborted. */
  public Behaviour forgetFinishedUpserts(boolean forget) {
    forgetFinishedUpserts = forget;
    return this;
  }

  public boolean forgetFinishedUpserts() {
    return forgetFinishedUpserts;
  }

  /** The most partitions on a page of a listing. */
  public Behaviour partitionPageSize(int size) {
    partitionPageSize = size;
    return this;
  }

  public int partitionPageSize() {
    return partitionPageSize;
  }

  /** Puts an empty page, with a marker, between any two pages of partitions. */
  public Behaviour emptyPartitionPages(boolean insert) {
    emptyPartitionPages = insert;
    return this;
  }

  public boolean emptyPartitionPages() {
    return emptyPartitionPages;
  }

  /** How many answers, its creation's included, show an asynchronous download as initiating. */
  public Behaviour initiatingPolls(int count) {
    initiatingPolls = count;
    return this;
  }

  public int initiatingPolls() {
    return initiatingPolls;
  }

  /** Fails clients' CREATE TABLE for lack of the privilege. */
  public Behaviour denyCreateTable(boolean deny) {
    denyCreateTable = deny;
    return this;
  }

  public boolean denyCreateTable() {
    return denyCreateTable;
  }

  /** Shifts the time that signatures are checked against; over 15 minutes, all are refused. */
  public Behaviour clockSkew(Duration skew) {
    clockSkew = skew;
    return this;
  }

  public Duration clockSkew() {
    return clockSkew;
  }

  /** How long, on the emulator's clock, a new instance is missing from listings. */
  public Behaviour instanceListingDelay(Duration delay) {
    instanceListingDelay = delay;
    return this;
  }

  public Duration instanceListingDelay() {
    return instanceListingDelay;
  }

  /** The tenant's default for {@code odps.namespace.schema}, under which a.b is schema.table. */
  public Behaviour schemaSyntaxByDefault(boolean on) {
    schemaSyntaxByDefault = on;
    return this;
  }

  public boolean schemaSyntaxByDefault() {
    return schemaSyntaxByDefault;
  }

  /**
   * The projects' {@code odps.schema.evolution.enable}, which dropping a column or adding a nested
   * one needs.
   */
  public Behaviour schemaEvolution(boolean on) {
    schemaEvolution = on;
    return this;
  }

  public boolean schemaEvolution() {
    return schemaEvolution;
  }

  /** How long, on the emulator's clock, a job's {@code Guid} leads to its first instance. */
  public Behaviour guidMemory(Duration memory) {
    guidMemory = memory;
    return this;
  }

  public Duration guidMemory() {
    return guidMemory;
  }

  /** Answers {@code MethodNotAllowed} for a transactional table without a primary key too. */
  public Behaviour refuseTransactionalDownloads(boolean refuse) {
    refuseTransactionalDownloads = refuse;
    return this;
  }

  public boolean refuseTransactionalDownloads() {
    return refuseTransactionalDownloads;
  }

  public Behaviour v4Signatures(V4 answer) {
    v4Signatures = answer;
    return this;
  }

  public V4 v4Signatures() {
    return v4Signatures;
  }

  public Behaviour statistics(Statistics answer) {
    statistics = answer;
    return this;
  }

  public Statistics statistics() {
    return statistics;
  }
}
