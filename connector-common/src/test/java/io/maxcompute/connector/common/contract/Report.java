package io.maxcompute.connector.common.contract;

import io.maxcompute.connector.common.http.ServiceException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the probes found. It is made to be shared, so of an error it keeps only the codes: the text
 * names projects, tables and accounts.
 */
final class Report {
  private record Finding(String claim, boolean required, boolean holds, String error) {
    @Override
    public String toString() {
      return (holds ? "  holds   " : "  no      ") + claim + error;
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(Report.class);
  private static final Pattern ERROR_NUMBER = Pattern.compile("ODPS-\\d{7}");

  private final String subject;
  private final List<String> lines = new ArrayList<>();
  private final List<Finding> findings = new ArrayList<>();

  Report(String subject) {
    this.subject = subject;
  }

  void section(String title) {
    lines.add((lines.isEmpty() ? "" : "\n") + title + ":");
  }

  /** Runs a probe, and returns whether its claim holds. One that fails does not hold. */
  boolean check(String claim, boolean required, Callable<Boolean> probe) {
    Finding finding;
    try {
      finding = new Finding(claim, required, probe.call(), "");
    } catch (Exception e) {
      LOG.warn("No: {}", claim, e);
      finding = new Finding(claim, required, false, " (" + codes(e) + ")");
    }
    findings.add(finding);
    lines.add(finding.toString());
    return finding.holds();
  }

  /** Every finding, and then a summary to paste into a bug report. */
  List<String> lines() {
    List<Finding> required = findings.stream().filter(Finding::required).toList();
    List<String> all = new ArrayList<>(lines);
    all.add("\n--- For a bug report. It names no project, table, account or key. ---");
    all.add("it/contract against %s, on Java %d".formatted(subject, Runtime.version().feature()));
    all.add(
        "%d of %d required behaviours hold."
            .formatted(required.stream().filter(Finding::holds).count(), required.size()));
    required.stream().filter(each -> !each.holds()).map(Finding::toString).forEach(all::add);
    all.add("Open questions:");
    findings.stream().filter(each -> !each.required()).map(Finding::toString).forEach(all::add);
    return all;
  }

  private static String codes(Exception failure) {
    List<String> codes = new ArrayList<>(List.of(failure.getClass().getSimpleName()));
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof ServiceException refusal) {
        codes.add(("HTTP " + refusal.status() + " " + refusal.code()).strip());
        break;
      }
    }
    Matcher number = ERROR_NUMBER.matcher(String.valueOf(failure.getMessage()));
    if (number.find()) {
      codes.add(number.group());
    }
    return String.join(", ", codes);
  }
}
