package io.maxcompute.connector.it.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks the relative links of the repository's Markdown as GitHub resolves them. */
class LinksTest {
  private static final Path ROOT = Path.of("../..");

  private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^ *```.*?^ *```");
  private static final Pattern CODE_SPAN = Pattern.compile("(`+).*?\\1");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ +(.+)");

  /** An inline link or the definition of a reference, unless it has a scheme such as https. */
  private static final Pattern LINK =
      Pattern.compile("(?m)(?:]\\(|^\\[[^]^]+]: +)(?![a-z]+:)([^\\s)]+)");

  @Test
  void everyRelativeLinkAndAnchorResolves() throws IOException {
    List<Path> pages = pagesIn(ROOT);
    assertThat(pages).contains(ROOT.resolve("README.md"), ROOT.resolve("docs/tunnel.md"));
    List<String> broken = new ArrayList<>();
    for (Path page : pages) {
      Matcher link = LINK.matcher(CODE_SPAN.matcher(prose(page)).replaceAll(""));
      while (link.find()) {
        if (!resolves(page, link.group(1))) {
          broken.add(ROOT.relativize(page) + " links to " + link.group(1));
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  private static List<Path> pagesIn(Path folder) throws IOException {
    List<Path> pages = new ArrayList<>();
    try (Stream<Path> entries = Files.list(folder)) {
      for (Path entry : entries.toList()) {
        String name = entry.getFileName().toString();
        if (name.endsWith(".md")) {
          pages.add(entry);
        } else if (Files.isDirectory(entry) && !Set.of(".git", "target").contains(name)) {
          pages.addAll(pagesIn(entry));
        }
      }
    }
    return pages;
  }

  private static boolean resolves(Path page, String link) throws IOException {
    String[] parts = link.split("#", 2);
    Path file = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
    return parts.length == 1
        ? Files.exists(file)
        : Files.isRegularFile(file) && anchors(file).contains(parts[1]);
  }

  private static Set<String> anchors(Path page) throws IOException {
    Set<String> anchors = new HashSet<>();
    for (Matcher heading = HEADING.matcher(prose(page)); heading.find(); ) {
      String slug =
          heading
              .group(1)
              .strip()
              .toLowerCase(Locale.ROOT)
              .replaceAll("]\\(.*?\\)|[^\\p{L}\\p{N}_ -]", "")
              .replace(' ', '-');
      // GitHub numbers a heading that repeats an earlier one.
      String anchor = slug;
      for (int repeat = 1; !anchors.add(anchor); repeat++) {
        anchor = slug + "-" + repeat;
      }
    }
    return anchors;
  }

  private static String prose(Path page) throws IOException {
    return CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
  }
}
