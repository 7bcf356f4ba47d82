"""The stepper shows the very draws and replicates that made the page's histogram."""

import numpy as np
import pytest
from playwright.sync_api import expect


def test_each_step_is_one_replicate_and_the_draw_that_made_it(teach, config):
    facts = teach(config).cases["passing"].figures["steps"]["steps"].facts
    scatter = facts["scatter"]
    (low, first), *_, (high, last) = scatter["up"]["ticks"]
    unit = (float(last) - float(first)) / (high - low)
    x, points, curves = (np.array(scatter[key]) for key in ("x", "points", "curves"))

    refitted = [np.std(y - np.polyval(np.polyfit(x, y, 1), x), ddof=1) * unit for y in points]
    assert refitted == pytest.approx(facts["values"], rel=0.01)
    heights = np.corrcoef(points.mean(axis=1), curves.mean(axis=1))[0, 1]
    assert heights > 0.4  # about 0.7 if each replicate follows its own line, and 0 if not
    assert len({draw["sigma"] for draw in facts["parameters"]}) == len(points)


def test_it_works_by_keyboard(course, browser):
    page = browser.new_page()
    page.goto((course / "reports/week11.html").as_uri())
    stepper = page.locator(".stepper")
    status, bricks = stepper.get_by_role("status"), stepper.locator(".brick")
    stepper.get_by_role("button", name="Next step").focus()
    for words in ("Draw from the posterior", "simulate a new", "in this replicate", "holds 1"):
        expect(bricks).to_have_count(0)
        page.keyboard.press("Enter")
        expect(status).to_contain_text(words)
    expect(stepper.locator(".replicate")).to_have_count(course.summary("study_hours")["n"])
    for key in ("Tab", "Space"):
        page.keyboard.press(key)
    expect(bricks).to_have_count(2)
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(status).to_contain_text("All 4,000 posterior predictive replicates")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(bricks).to_have_count(0)
