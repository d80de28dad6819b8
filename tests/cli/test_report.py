"""The page of --report, in headless Chromium."""

import os
import shutil
from pathlib import Path

import pytest
from command import CALLEE, CROWDED, ROOT, binary_of, spvgen, translate, with_kernel_name
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

OFFLINE = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --window-size=1500,950""".split()


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in OFFLINE + ["--host-resolver-rules=MAP * ~NOTFOUND"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as chrome:
        yield chrome


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, module, *more):
        spvgen(module, "-d", "tgllp", "--report", "page.html", "-o", "out.bin", *more)
        self.browser.get(Path("page.html").resolve().as_uri())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return "\n".join(element.text for element in self.all(selector))

    def choose(self, selector, text):
        Select(self.all(selector)[0]).select_by_visible_text(text)


@pytest.fixture
def page(browser):
    yield Page(browser)
    assert browser.get_log("browser") == []


@pytest.fixture
def varied():
    return translate((ROOT / "tests/modules/varied.cl").read_text(), "-gline-tables-only")


def test_each_kernel_has_its_own_facts_and_pictures(page, varied):
    page.open(varied)
    assert Path("out.bin").read_bytes() == binary_of(varied)
    page.choose("#kernel", "scale")
    assert "No local variables" in page.text("#slm")
    assert len(page.all("#flow .block")) == 1 and page.all("#flow .edge") == []

    page.choose("#kernel", "sum")
    assert "SLM bytes 256" in page.text("#facts")
    assert "sum.partial 256 B at 0" in page.text("#slm")
    assert "peak" in page.text("#pressure") and page.all("#pressure .area")[0].size["height"] > 0
    assert "sync.bar" in page.text("#assembly")

    page.choose("#kernel", "blur")
    assert page.all("#flow .edge.back")
    page.all("#flow .block")[1].click()
    assert len(page.all("#assembly .marked")) == 1


def test_source_line_marks_its_instructions(page, varied):
    page.open(varied)
    page.choose("#kernel", "scale")
    (line,) = [row for row in page.all("#source [data-origin]") if "*= factor" in row.text]
    line.click()
    assert " mul " in page.text("#assembly .marked")
    assert "*= factor" in page.text("#source .marked")


def test_ir_follows_the_chosen_pass(page, varied):
    page.open(varied)
    page.choose("#pass", "linkage")
    dump = spvgen(varied, "-d", "tgllp", "-g", "--dump-after=linkage").stdout
    assert page.text("#ir").split() == dump.split()[3:]


def test_spills_are_shown_without_source(page):
    page.open(CROWDED)
    assert "spills" in page.text("#warnings")
    assert "records no source lines" in page.text("#source")


def test_names_and_source_stay_text(page):
    name = "</script><i>x</i>&amp;"
    page.open(with_kernel_name(name))
    assert page.text("#kernel option") == name and page.all("i") == []
    source = f"kernel void k(global int *p) {{ *p = 1; }} // <!-- {name}"
    page.open(translate(source, "-gline-tables-only"))
    assert source in page.text("#source") and page.all("i") == []


def test_only_source_files_are_copied_into_the_page(page):
    Path("notes.txt").write_text("for my eyes only\n")
    source = '#line 1 "notes.txt"\nkernel void k(global int *p) { *p = 1; }'
    page.open(translate(source, "-gline-tables-only"))
    assert "notes.txt was not found" in page.text("#source")
    assert "my eyes" not in Path("page.html").read_text()


def test_library_has_no_kernels(page):
    page.open(CALLEE, "-library-compilation")
    assert page.text("main") == "The module has no kernels."
