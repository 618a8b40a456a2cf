"""The page in Firefox, which Playwright drives only in a build of its own."""

import base64
from contextlib import contextmanager

import pypdfium2
import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.environment import program
from tests.support.reports import chart, figure, report, save, table
from tools.report import model as m

HEADER = ["Name", *(f"Average revenue per paying customer {n}" for n in range(6))]
ROWS = [(name, *(f"{size * (n + 1):,.2f}" for n in range(6))) for name, size in (("A", 9e5), ("B", 1.1e7))]


@pytest.fixture
def firefox(tmp_path):
    wide = table(HEADER, ROWS, ["left", *["right"] * 6])
    blocks = [m.Paragraph(runs=[figure()]), wide, chart("bar", ["North", "South"], {"n": [1200.0, 3400.0]})]

    @contextmanager
    def opened(*, scripts):
        options = webdriver.FirefoxOptions()
        options.binary_location = program("firefox-esr")
        options.add_argument("-headless")
        options.set_preference("javascript.enabled", scripts)
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(tmp_path))
        with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
            driver.get(save(report(blocks), tmp_path / "reports").files["html"].as_uri())
            yield driver, lambda selector: driver.find_element("css selector", selector)

    return opened


def test_the_panel_sorting_values_and_csv_work(firefox, tmp_path):
    with firefox(scripts=True) as (driver, find):
        find(".figure").send_keys(Keys.ENTER)
        assert "8,123.40" in find(".panel").text
        ActionChains(driver).send_keys(Keys.ESCAPE).perform()
        assert (find(".panel").is_displayed(), driver.switch_to.active_element.text) == (False, "8,123.40")
        find("th:nth-child(2) button").click()
        assert find("td").text == "B"
        find(".plot").send_keys(Keys.END)
        assert "3,400" in find(".tip").text
        find(".csv").click()
        WebDriverWait(driver, 30).until(
            lambda _: any(b'"B","11000000.00"' in path.read_bytes() for path in tmp_path.glob("*-1.csv"))
        )


def test_with_scripts_off_the_panel_opens_and_the_page_prints_whole(firefox):
    with firefox(scripts=False) as (driver, find):
        pages = pypdfium2.PdfDocument(base64.b64decode(driver.print_page()))
        find(".figure").click()
        assert "8,123.40" in find(".panel").text
        assert driver.find_elements("css selector", "button") == []
    printed = " ".join(each.get_textpage().get_text_bounded() for each in pages)
    assert [cell for row in ROWS for cell in row if cell not in printed] == []
