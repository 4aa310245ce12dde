"""Typesetting synthetic papers in the manner of journals. None of their rows is a real specimen."""

from pathlib import Path

import reportlab
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph

TITLE = "Synthetic tests on concrete-filled steel tubes, made up to try a program"
DOI = "10.0000/synthetic.2031.07"
PROSE = (
    "The columns were loaded slowly until the load fell, and 12 gauges gave the strain at 3 "
    "heights. Table 2 shows that the stubs with 4 mm walls carried 1500 kN, which is 1.2 times "
    "the sum of the strengths of their parts, as others have found before. "
)
FONTS = Path(reportlab.__file__).with_name("fonts")
LEFT, RIGHT, GUTTER = 45, 550, 297


def symbol_font(name):
    """Register a font that has a publisher's name, and the Latin codes that its signs stand at."""
    face = pdfmetrics.EmbeddedType1Face(*(f"{FONTS}/DarkGardenMK.{end}" for end in ("afm", "pfb")))
    face.name = name
    pdfmetrics.registerTypeFace(face)
    pdfmetrics.registerFont(pdfmetrics.Font(name, name, "WinAnsiEncoding"))
    return name


class Paper:
    """Heights are measured down from the top of the page, in points."""

    def __init__(self, path, font="Times-Roman", size=8):
        self.canvas, self.font, self.size = Canvas(str(path), A4), font, size

    def text(self, x, y, text, align="left", size=None):
        """`_` starts a subscript and `^` a superscript; `|` ends either."""
        size = size or self.size
        runs, shift = [], 0
        for piece in text.replace("_", "|_").replace("^", "|^").split("|"):
            shift = {"_": 0.25, "^": -0.35}.get(piece[:1], 0)
            runs.append((piece[1:] if shift else piece, size * (0.7 if shift else 1), shift * size))
        widths = [self.canvas.stringWidth(run, self.font, points) for run, points, _ in runs]
        x -= sum(widths) * {"left": 0, "centre": 0.5, "right": 1}[align]
        for (run, points, drop), width in zip(runs, widths, strict=True):
            self.canvas.setFont(self.font, points)
            self.canvas.drawString(x, A4[1] - y - drop, run)
            x += width

    def mixed_text(self, x, y, runs):
        """A run is text in the paper's font, or (text, font)."""
        line = self.canvas.beginText(x, A4[1] - y)
        for run in runs:
            text, font = run if isinstance(run, tuple) else (run, self.font)
            line.setFont(font, self.size)
            line.textOut(text)
        self.canvas.drawText(line)

    def prose(self, left, right, top, repeats=3):
        style = ParagraphStyle("body", fontName=self.font, fontSize=9.5, leading=11.3, alignment=4)
        paragraph = Paragraph(PROSE * repeats, style)
        _, height = paragraph.wrap(right - left, 1000)
        paragraph.drawOn(self.canvas, left, A4[1] - top - height)

    def table(self, places, top, lines, align="left", pitch=10):
        """A line is a list of cells, or a list of (x, text) for text between the columns."""
        for number, line in enumerate(lines):
            for place, cell in zip(places, line, strict=False):
                x, text = cell if isinstance(cell, tuple) else (place, cell)
                self.text(x, top + number * pitch, text, align)

    def front_page(self):
        self.text(GUTTER, 60, "Journal of Concrete Columns", "centre", 17)
        self.text(GUTTER, 130, TITLE[:47], "centre", 14)
        self.text(GUTTER, 147, TITLE[48:], "centre", 14)
        self.prose(LEFT, GUTTER - 8, 200, 6)
        self.prose(GUTTER + 8, RIGHT, 200, 6)
        self.text(LEFT, 800, f"doi:{DOI}")
        self.canvas.showPage()

    def next_page(self):
        self.canvas.showPage()

    def save(self):
        self.canvas.save()


SIZES = [
    ["S1", "114.3", "3.60", "400", "350", "40.5"],
    ["S2", "168.3", "4.50", "1500", "355", "52.0"],
    ["S3", "219.1", "5.00", "650", "300", "30.2"],
    ["S4", "139.7", "4.00", "420", "362", "44.1"],
]
LOADS = {"S1": "914", "S2": "1,950", "S3": "2,600", "S4": "1,345"}


def two_column_paper(path):
    """Sizes across page 2 and, in another order, loads in one column of page 3 beside text."""
    paper = Paper(path)
    paper.front_page()
    paper.text(LEFT, 60, "Table 1")
    paper.text(LEFT, 70, "Details of the specimens")
    header = [
        ["Specimen", "Dimensions (mm)", "", "", "f_y| (MPa)", "f_cu|"],
        ["", "D", "t", "L", "", "(MPa)"],
    ]
    paper.table(range(LEFT, RIGHT, 90), 85, [*header, *SIZES])
    paper.prose(LEFT, GUTTER - 8, 160)
    paper.prose(GUTTER + 8, RIGHT, 163)
    paper.next_page()
    paper.prose(LEFT, GUTTER - 8, 50, 5)
    paper.text(GUTTER + 8, 90, "Table 2. Measured and predicted loads.")
    results = [[name, load, "1200", "1.05"] for name, load in reversed(LOADS.items())]
    results[0][1] += "^a"
    header = [["Specimen", "N_exp| (kN)", "N_EC4| (kN)", "N_exp|/N_EC4"]]
    paper.table(range(GUTTER + 8, RIGHT, 62), 106, [*header, *results, ["Mean", "", "", "1.05"]])
    paper.text(GUTTER + 8, 168, "^a| The jack leaked.")
    paper.prose(GUTTER + 8, RIGHT, 185)
    paper.save()
    return path
