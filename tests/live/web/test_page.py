"""The page in Chromium, served by hodman as its wheel installs it, with the bot on Minestom."""

import itertools
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from hodman_features.schematics import write_litematic
from hodman_protocol.geometry import BlockPos, Box
from tests.live.rigs.browser import DESKTOP, PHONE
from tests.live.rigs.servers import Minestom
from tests.support.mock_service import SECRET, MockService
from tests.support.talk import schematic_of

# A floor, and a wall along its north side, so that a turn shows.
HUT = {(x, 0, z): "bricks" for x, z in itertools.product(range(4), range(3))}
HUT |= {(x, 1, 0): "oak_planks" for x in range(4)}
FOOT_OF_THE_HILL, RISE = 5, 12


@pytest.fixture(scope="module")
def server():
    """With a hill that rises to the east, a block for each block."""
    with Minestom(view_distance=2) as started:
        for step in range(RISE):
            y = started.ground + step
            started.fill(Box(BlockPos(FOOT_OF_THE_HILL + step, y, -12), BlockPos(20, y, 12)), "stone")
        yield started


@pytest.fixture
def start(hodman, server, from_the_wheel):
    def start_bot(port=0):
        bot = hodman("run", server.address, "--owner", "Owner", "--web", port, **from_the_wheel)
        return bot, bot.wait_for_line("The page: ", timeout=60).removeprefix("The page: ")

    return start_bot


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def visit(page, view):
    page.get_by_role("link", name=view, exact=True).click()
    assert page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")


def corner_of(page):
    return BlockPos(*(int(page.get_by_label(axis, exact=True).input_value()) for axis in "XYZ"))


def drag_east(page, device, pixels):
    """From the middle of the map: with a finger on a phone, and else with the mouse."""
    button(page, "Centre the map").click()
    frame = page.locator("#map").bounding_box()
    x, y = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2
    if device is DESKTOP:
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + pixels, y, steps=4)
        page.mouse.up()
        return
    touch = page.context.new_cdp_session(page)
    for kind, shift in [("touchStart", 0), ("touchMove", pixels / 2), ("touchMove", pixels)]:
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x + shift, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_file_is_uploaded_dragged_onto_a_slope_built_and_undone_after_a_restart(
    device, new_page, start, server, home, tmp_path
):
    write_litematic(schematic_of(HUT), tmp_path / "my hut.litematic")
    land = Box(BlockPos(-8, server.ground - 1, -12), BlockPos(20, server.ground + RISE + 4, 12))
    before = server.blocks(land)
    (bot, link), page = start(), new_page(device)
    page.goto(link)
    assert "token" not in page.url
    expect(page.locator("#vitals")).to_contain_text("Creative")

    visit(page, "Files")
    page.locator("#file-input").set_input_files(tmp_path / "my hut.litematic")
    card = page.get_by_role("list", name="Files").get_by_role("listitem").filter(has_text="my hut")
    expect(card).to_contain_text("16 blocks")
    expect(card.locator("img")).not_to_have_js_property("naturalWidth", 0)
    button(page, "Load my hut.litematic").click()

    button(page, "Put it in the middle of the map").click()
    expect(page.locator("#outlook")).to_contain_text("to place")
    page.locator("#map").press("r")
    expect(page.locator("#build-size")).to_contain_text("turned 90")
    page.get_by_label("X", exact=True).fill("-6")
    page.get_by_label("X", exact=True).press("Enter")
    expect(page.locator("#messages")).to_contain_text(f"Box -6 {server.ground} ")
    frame = page.locator("#map").bounding_box()
    # Once centred, the map shows 56 blocks along its shorter side.
    drag_east(page, device, 14 * min(frame["width"], frame["height"]) / 56)
    expect(page.get_by_label("X", exact=True)).to_have_value("8")
    page.get_by_label("What is in the way").select_option("clear")
    expect(page.locator("#outlook")).to_contain_text("Clearing would break")
    expect(page.locator("#preview")).to_be_visible()

    button(page, "Build").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"This breaks \d+ blocks? and places 16"))
    corner = corner_of(page)
    assert corner.y > server.ground + 2 and server.blocks(land) == before
    button(page, "Yes").click()
    expect(page.get_by_role("log")).to_contain_text("Done. 16/16 verified.")
    for (x, y, z), block in HUT.items():
        assert server.block(corner.offset(2 - z, y, x)).name == block
    visit(page, "Result")
    expect(page.locator("#verdict")).to_have_text("16 of 16 verified")
    visit(page, "Materials")
    expect(page.get_by_role("row").filter(has_text="Bricks")).to_contain_text("12")

    bot.kill()
    expect(page.get_by_role("alert")).to_contain_text("The connection to hodman has dropped")
    bot, same_link = start(urlsplit(link).port)
    assert same_link == link
    visit(page, "Now")
    expect(page.get_by_role("alert")).to_be_hidden()
    bot.wait_for_line("Obeying", timeout=60)
    button(page, "Undo job 1").click()
    expect(page.get_by_role("dialog")).to_contain_text("This removes my 16 blocks")
    button(page, "Yes").click()
    expect(page.get_by_role("log")).to_contain_text("Done. my hut is undone.")
    assert server.blocks(land) == before
    assert bot.log.count(urlsplit(link).query) == 1


class OtherSite(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<title>Another site</title>")

    def log_message(self, *_):
        pass


TRY_EVERYTHING = """async (site) => {
    const order = { method: "POST", body: '{"line": "trust add Mallory"}', credentials: "include" };
    await fetch(`${site}/api/command`, { ...order, mode: "no-cors" }).catch(() => {});
    const picture = Object.assign(new Image(), { src: `${site}/icon.svg` });
    const tries = [picture.decode(), fetch(`${site}/api/files`, { credentials: "include" })];
    return (await Promise.allSettled(tries)).map((each) => each.status);
}"""


def test_by_keyboard_text_stays_text_other_sites_get_nothing_and_the_phone_hears(
    new_page, start, server, home
):
    markup = "<img src=x onerror=alert(1)>"
    with MockService() as phone:
        home.mkdir(parents=True, exist_ok=True)
        (home / "hodman.toml").write_text(f'[notify]\nurls = ["{phone.url}"]\n')
        (bot, link), page = start(), new_page(DESKTOP)
        site, log = link.split("/?")[0], page.get_by_role("log")
        assert page.goto(site).status == 403
        page.goto(link)
        bot.wait_for_line("Obeying", timeout=60)

        with ThreadingHTTPServer(("127.0.0.1", 0), OtherSite) as other:
            threading.Thread(target=other.serve_forever, args=(0.05,), daemon=True).start()
            tab = page.context.new_page()
            tab.goto(f"http://127.0.0.1:{other.server_port}/")
            assert tab.evaluate(TRY_EVERYTHING, site) == ["rejected", "rejected"]
            tab.close()
            other.shutdown()

        server.say(markup)
        expect(log).to_contain_text(markup)
        assert log.locator("img").count() == 0
        for _ in range(20):
            if page.evaluate("document.activeElement.id") != "command":
                page.keyboard.press("Tab")
        for line, reply in [("trust list", "Trusted: nobody"), ("notify test", "Sent to address 1")]:
            page.keyboard.type(f"{line}\n")
            expect(log).to_contain_text(reply)

        visit(page, "Place")
        page.get_by_text("Draw a box", exact=True).click()
        page.get_by_label("What to do").select_option("area dig")
        drag_east(page, DESKTOP, 40)
        expect(page.get_by_label("To Y")).not_to_have_value("")
        button(page, "Start").click()
        expect(page.get_by_role("dialog")).to_contain_text("This breaks")
        page.keyboard.press("Escape")
        expect(page.get_by_role("status")).to_contain_text("Nothing was touched")

        server.kick("Hodman", "You are banned from this server")
        assert bot.wait() == 3
        assert phone.messages[0] == "This is a test. I can reach you." and "banned" in phone.messages[-1]
        assert SECRET not in bot.log
