package io.maxcompute.connector.common.http;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** An element of an API reply. */
public final class Xml {
  private final Element element;

  private Xml(Element element) {
    this.element = element;
  }

  static Xml parse(String document) {
    try {
      // The JDK's own parser, whatever the engine has on its class path.
      DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      DocumentBuilder builder = factory.newDocumentBuilder();
      builder.setErrorHandler(new DefaultHandler());
      return new Xml(
          builder.parse(new InputSource(new StringReader(document))).getDocumentElement());
    } catch (ParserConfigurationException | SAXException | IOException e) {
      throw new IllegalArgumentException("not XML: " + e.getMessage(), e);
    }
  }

  /** {@code <name>text</name>}, with the text escaped. */
  public static String leaf(String name, String text) {
    String escaped =
        text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;");
    return "<" + name + ">" + escaped + "</" + name + ">";
  }

  /** Refuses a document of another kind, which would otherwise read as an empty list. */
  public Xml expect(String name) {
    if (!element.getTagName().equals(name)) {
      throw new IllegalArgumentException(
          "expected <" + name + ">, got <" + element.getTagName() + ">");
    }
    return this;
  }

  public List<Xml> children(String name) {
    List<Xml> children = new ArrayList<>();
    for (Node node = element.getFirstChild(); node != null; node = node.getNextSibling()) {
      if (node instanceof Element child && child.getTagName().equals(name)) {
        children.add(new Xml(child));
      }
    }
    return children;
  }

  /** The {@code name} elements inside the {@code list} child. */
  public List<Xml> children(String list, String name) {
    return children(list).stream().flatMap(parent -> parent.children(name).stream()).toList();
  }

  public String text() {
    return element.getTextContent();
  }

  /** The text of the first such child; empty when there is none. */
  public String text(String child) {
    return children(child).stream().findFirst().map(Xml::text).orElse("");
  }

  public String attribute(String name) {
    return element.getAttribute(name);
  }
}
