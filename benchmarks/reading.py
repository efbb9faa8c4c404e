"""From a reader's last key to the next trial on the screen, at 1024 x 820 in Chromium. The reader is a script."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

TRIALS = 60
# It stops the clock once the frame with the new image has been drawn.
CLOCK = """() => {
  window.waits = [];
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.key === "3" ? event.timeStamp : pressed), true);
  new MutationObserver(() => {
    const start = pressed;
    if (start) setTimeout(() => waits.push(performance.now() - start));
  }).observe(document.body, { attributeFilter: ["data-trial"] });
}"""


def waits(folder, method, chromium):
    cases = TRIALS * (1 + (method == "2afc"))
    command = [sys.executable, "-c", "from dprime.cli.app import main; main()", "read", method, "--method", method]
    command += ["--absent", "0.npy", "--present", "1.npy", "--case-axis", "0", "--cases", str(cases)]
    with (
        subprocess.Popen(
            [*command, "--practice", "0", "--port", "0"], cwd=folder, stdout=subprocess.PIPE, text=True
        ) as server,
        sync_playwright() as playwright,
    ):
        try:
            page = playwright.chromium.launch(executable_path=chromium).new_page(
                viewport={"width": 2560, "height": 1200}
            )
            page.goto(next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line))))
            for field, value in {"reader": "script", "display": "none", "ruler_mm": "100", "distance_cm": "60"}.items():
                page.fill(f"[name={field}]", value)
            page.click("[name=continue]")
            for screen, key in (("#confirm", "y"), ("#instructions", "Enter"), ("#pause", "Space")):
                page.wait_for_selector(screen)
                page.keyboard.press(key)
            page.evaluate(CLOCK)
            for trial in range(TRIALS):
                page.wait_for_selector(f'body[data-step="choice"][data-trial="{trial}"]')
                page.keyboard.press("f" if method == "2afc" else "y")
                time.sleep(0.3)  # a quick reader
                page.keyboard.press("3")
                time.sleep(0.15)  # so that waiting does not compete with the page
            page.wait_for_selector("#finished")
            return np.array(page.evaluate("waits"))
        finally:
            server.terminate()


def main():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        print("The readers' page is not measured: no Chromium is on PATH.")
        return
    with tempfile.TemporaryDirectory() as folder:
        for label in (0, 1):
            images = np.random.default_rng(label).integers(0, 256, (TRIALS + 1, 820, 1024), np.uint8)
            np.save(Path(folder, f"{label}.npy"), images)
        for method in ("yes-no", "2afc"):
            times = waits(folder, method, chromium)
            print(
                f"{method}: next trial after {times.min():.0f} ms (shortest), {np.median(times):.0f} ms (median), "
                f"{np.quantile(times, 0.95):.0f} ms "
                f"(95%), {times.max():.0f} ms (longest) of {len(times)}, with the answer on disk; "
                f"{os.cpu_count()} cores, no GPU"
            )


if __name__ == "__main__":
    main()
