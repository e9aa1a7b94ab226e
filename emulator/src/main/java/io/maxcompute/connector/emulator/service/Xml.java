package io.maxcompute.connector.emulator.service;

import io.maxcompute.connector.emulator.http.Reply;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** Writes and reads the API's documents. */
final class Xml {
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);

  private final StringBuilder text =
      new StringBuilder("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
  private final Deque<String> open = new ArrayDeque<>();

  Xml(String root) {
    open(root);
  }

  /** Opens an element; attributes are pairs of name and value. */
  Xml open(String name, String... attributes) {
    text.append('<').append(name);
    for (int i = 0; i < attributes.length; i += 2) {
      text.append(' ').append(attributes[i]).append("=\"");
      escape(attributes[i + 1]).append('"');
    }
    text.append('>');
    open.push(name);
    return this;
  }

  Xml add(String name, Object value, String... attributes) {
    open(name, attributes);
    escape(value instanceof Instant time ? date(time) : value.toString());
    return close();
  }

  Xml close() {
    text.append("</").append(open.pop()).append('>');
    return this;
  }

  Reply reply(int status) {
    while (!open.isEmpty()) {
      close();
    }
    return Reply.of(status, "application/xml", text.toString());
  }

  static String date(Instant time) {
    return HTTP_DATE.format(time);
  }

  static Element parse(byte[] document) {
    try {
      DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
      factory.setAttribute(XMLConstants.ACCESS_EXTERNAL_DTD, "");
      DocumentBuilder builder = factory.newDocumentBuilder();
      builder.setErrorHandler(new DefaultHandler());
      return builder.parse(new ByteArrayInputStream(document)).getDocumentElement();
    } catch (IOException | ParserConfigurationException | SAXException e) {
      throw new ServiceError(400, "MalformedXML", "The body is not valid XML: " + e.getMessage());
    }
  }

  /** The elements at the end of a path of names. */
  static List<Element> find(Element from, String... path) {
    List<Element> level = List.of(from);
    for (String name : path) {
      List<Element> next = new ArrayList<>();
      for (Element parent : level) {
        children(parent).stream()
            .filter(child -> child.getTagName().equals(name))
            .forEach(next::add);
      }
      level = next;
    }
    return level;
  }

  static List<Element> children(Element parent) {
    List<Element> children = new ArrayList<>();
    for (Node node = parent.getFirstChild(); node != null; node = node.getNextSibling()) {
      if (node instanceof Element element) {
        children.add(element);
      }
    }
    return children;
  }

  /** The text at the end of a path, or empty. */
  static String text(Element from, String... path) {
    return find(from, path).stream().findFirst().map(Node::getTextContent).orElse("");
  }

  private StringBuilder escape(String value) {
    for (char c : value.toCharArray()) {
      if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\r') {
        text.append("&#").append((int) c).append(';');
      } else {
        text.append(c < ' ' && c != '\n' && c != '\t' ? '?' : c);
      }
    }
    return text;
  }
}
