"""Reads a report as a person would see it."""

import base64
import csv
from html.parser import HTMLParser
from xml.etree import ElementTree


def content(address):
    assert address.startswith("data:")
    return base64.b64decode(address.partition(",")[2])


def svg_texts(address):
    """The file must be well-formed."""
    texts = ElementTree.fromstring(content(address)).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(text.itertext()) for text in texts]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text, self.tags, self.addresses, self.images = "", set(), [], []
        self.downloads = {}
        """By file name, its address."""
        self.tables, self._rows = {}, None
        """By id, a table's rows of cells."""
        self.terms, self._tag = {}, None
        """The model's identity, and the tiles."""
        self.feed(path.read_text("utf-8"))

    def csv(self, name):
        return list(
            csv.reader(content(self.downloads[f"{name}.csv"]).decode("utf-8-sig").splitlines())
        )

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self._tag, attributes = tag, dict(attributes)
        self.addresses += [attributes[name] for name in ("src", "href") if name in attributes]
        if tag == "table":
            self._rows = self.tables[attributes["id"]] = []
        elif tag == "tr":
            self._rows.append([])
        elif tag in ("td", "th"):
            self._rows[-1].append("")
        elif tag == "img":
            self.images.append(attributes["src"])
        elif "download" in attributes:
            self.downloads[attributes["download"]] = attributes["href"]

    def handle_endtag(self, tag):
        self._tag = None
        if tag == "table":
            self._rows = None

    def handle_data(self, data):
        if self._tag == "style":
            return
        self.text += data
        if self._rows and self._rows[-1]:
            self._rows[-1][-1] += data.strip()
        if self._tag == "dt":
            self._term = data
        elif self._tag == "dd":
            self.terms[self._term] = data
