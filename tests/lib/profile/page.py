"""Tests of the timeline's page, on traces whose geometry is known. page.sh runs this."""
import json
import os
import subprocess
import sys
import unittest

from browser import Browser

MARKUP = '</script><img src=x onerror="window.ran=1">'
CPU, GPU, BUS = 1, 2, 3
MANY = 100_000


def task(number, lane, start, duration, reads, writes, **args):
    args = {"function": "sw_copy", "items": 1000, "task": number, "submitted": 0, "reads": reads,
            "writes": writes, **args}
    return {"ph": "X", "name": "", "tid": lane, "ts": start, "dur": duration, "args": args}


def write_trace(path, title, slices, dropped=0):
    lanes = [(CPU, "cpu:0", "cpu"), (GPU, "cuda:0", "gpu"), (BUS, "host:0 → cuda:0", "transfer")]
    events = [{"ph": "M", "name": "process_name", "tid": 0, "args": {"name": title, "dropped": dropped}}]
    events += [{"ph": "M", "name": "thread_name", "tid": number, "args": {"name": name, "kind": kind}}
               for number, name, kind in lanes]
    with open(path, "w", encoding="utf-8") as file:
        file.write(json.dumps({"otherData": {"starweave": 1},
                               "traceEvents": [{"pid": 1, **event} for event in events + slices]}))
    return path


def small_run(stretch):
    """The critical path is prepare, solve and the group: 700 of 1000 microseconds."""
    members = [{"function": "sw_gather", "name": "halo", "items": 300}] * 2 + [{"function": "sw_fill", "items": 5}]
    slices = [task(1, CPU, 0, 200, [], [1], name="prepare", threads=4, grain=64),
              task(2, CPU, 300, 100, [], [2], name=MARKUP, file=MARKUP, line=3),
              task(3, GPU, 300, 300, [1], [3], name="solve", file="heat.c", line=42, grid=132, block=256),
              task(4, GPU, 800, 200, [2, 3], [4], operations=members),
              {"ph": "X", "name": "", "tid": BUS, "ts": 200, "dur": 100, "args": {"bytes": 5_000_000, "array": 1}}]
    return [{**event, "ts": event["ts"] * stretch, "dur": event["dur"] * stretch} for event in slices]


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser(sys.argv[1])
        cls.addClassCleanup(cls.browser.close)
        inputs = [write_trace("a.json", "dmdas", small_run(1)), write_trace("b.json", MARKUP, small_run(2), 7)]
        subprocess.run(["merge_traces", "two.html", *inputs], check=True)

    def setUp(self):
        self.browser.open("two.html")

    def tearDown(self):
        if folder := os.environ.get("SW_SCREENSHOTS"):
            self.browser.screenshot(f"{folder}/{self._testMethodName}.png")
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        self.assertEqual(len(self.browser.seen("Network.requestWillBeSent")), 1)

    def text(self, selector):
        return self.browser.evaluate(f"[...document.querySelectorAll({selector!r})].map(e => e.innerText).join('|')")

    def centre(self, selector, position=0):
        box = self.browser.evaluate(f"document.querySelectorAll({selector!r})[{position}].getBoundingClientRect().toJSON()")
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def view(self):
        return self.browser.evaluate("[view.start / 1000, view.end / 1000]")

    def point(self, lane, microseconds, run=0):
        """Where the axis and the lanes' names say that a time in a lane is."""
        axis = self.browser.evaluate("document.getElementById('axis').getBoundingClientRect().toJSON()")
        start, end = self.view()
        row = 3 * run + [GPU, CPU, BUS].index(lane)
        return axis["x"] + axis["width"] * (microseconds - start) / (end - start), self.centre(".lane", row)[1]

    def details(self, *place):
        self.browser.mouse("mouseMoved", *self.point(*place))
        return self.text("#details:not([hidden])")

    def pixel(self, lane, microseconds, down=0):
        x, y = self.point(lane, microseconds)
        return self.browser.evaluate(f"""(canvas => (box => [...canvas.getContext("2d").getImageData(
            {x} - box.x, {y + down} - box.y, 1, 1).data])(canvas.getBoundingClientRect()))
            (document.querySelector("main canvas"))""")

    def assert_has(self, text, *parts):
        for part in parts:
            self.assertIn(part, text)

    def test_runs_share_one_axis(self):
        self.assertEqual(self.text("main h2"), f"dmdas|{MARKUP}")
        self.assert_has(self.text(".heading"), "1.00 ms", "2.00 ms", "4 tasks", "5.00 MB moved",
                        "critical path 700 µs (70%)", "7 later tasks")
        self.assertEqual(self.details(GPU, 700, 0), "")
        self.assertIn("solve", self.details(GPU, 700, 1))

    def test_hover_gives_details(self):
        self.assert_has(self.details(CPU, 100), "prepare", "4 threads, grain 64")
        self.assert_has(self.details(BUS, 250), "5.00 MB", "50.0 GB/s", "host:0 → cuda:0")
        self.assert_has(self.details(GPU, 450), "solve", "sw_copy", "heat.c:42", "300 µs", "1,000",
                        "132 blocks of 256 threads", "prepare (1)", "on the critical path")

    def test_group_shows_its_operations(self):
        self.assert_has(self.details(GPU, 900), "group of 3", "halo", "×2, 600 items", "sw_fill", "solve (3)")

    def test_names_stay_text(self):
        self.assert_has(self.details(CPU, 350), f"{MARKUP}\n", f"{MARKUP}:3")
        self.assertIn(MARKUP, self.text("#legend"))
        self.assertEqual(self.browser.evaluate("[document.images.length, window.ran ?? 0]"), [0, 0])

    def test_wheel_zooms_about_the_pointer_and_dragging_pans(self):
        whole = self.view()
        x, y = self.point(GPU, 450)
        self.browser.mouse("mouseWheel", x, y, deltaX=0, deltaY=-600)
        start, end = self.view()
        self.assertLess(end - start, whole[1] / 4)
        self.assertAlmostEqual(self.point(GPU, 450)[0], x, delta=10)
        self.browser.mouse("mousePressed", x, y, button="left", clickCount=1)
        self.browser.mouse("mouseMoved", x + 200, y, button="left", buttons=1)
        self.browser.mouse("mouseReleased", x + 200, y, button="left", clickCount=1)
        self.assertAlmostEqual(self.point(GPU, 450)[0], x + 200, delta=10)
        self.browser.click(*self.centre("#fit"))
        self.assertEqual(self.view(), whole)

    def test_double_click_and_keys_zoom(self):
        self.browser.click(*self.point(GPU, 450), count=2)
        self.assertEqual(self.view(), [225, 675])
        self.browser.call("Input.dispatchKeyEvent", type="keyDown", key="+")
        self.assertEqual(self.view(), [337.5, 562.5])

    def test_critical_path_and_legend_pick_tasks_out(self):
        def is_solid(*place):
            colour = self.pixel(*place, down=-10)
            return max(colour[:3]) - min(colour[:3]) > 60

        self.assertTrue(is_solid(CPU, 100) and is_solid(CPU, 350) and not is_solid(CPU, 700))
        self.assertEqual(self.pixel(CPU, 100, down=12), [0xd6, 0x18, 0x5e, 255])
        self.browser.click(*self.centre("#critical"))
        self.assertTrue(is_solid(CPU, 100) and not is_solid(CPU, 350))
        self.browser.click(*self.centre("#critical"))
        self.browser.click(*self.centre("#legend button"))
        self.assertTrue(is_solid(GPU, 450) and not is_solid(CPU, 100))

    def test_one_task_is_found_among_100000(self):
        slices = [task(i, CPU + i % 2, 10 * i, 8, [i % 7], [(i + 1) % 7], name=f"step {i // 5000 % 5}", items=i)
                  for i in range(MANY)]
        subprocess.run(["merge_traces", "many.html", write_trace("many.json", "many", slices)], check=True)
        self.browser.open("many.html")
        self.assertIn("100,000 tasks", self.text(".heading"))
        self.assertLess(self.browser.evaluate("document.querySelectorAll('*').length"), 200)
        paints = self.browser.evaluate("""(() => {
            const context = CanvasRenderingContext2D.prototype, fill = context.fillRect;
            let count = 0;
            context.fillRect = function (...box) { count++; fill.apply(this, box); };
            drawRun(runs[0]);
            return count; })()""")
        self.assertTrue(2000 < paints < 5000, paints)
        for _ in range(5):
            self.browser.mouse("mouseWheel", *self.point(GPU, 777_774), deltaX=0, deltaY=-500)
        self.assert_has(self.details(GPU, 777_774), "77,777", "8.00 µs")

    def test_a_real_program_and_an_empty_trace(self):
        subprocess.run(["watched_program"], env={**os.environ, "SW_TRACE": "real.html"}, check=True)
        self.browser.open("real.html")
        self.assertIn("4 tasks", self.text(".heading"))
        self.assert_has(self.text("#legend"), "</script>\ufffd", "sw_fill", "sw_iota")
        microseconds, row = self.browser.evaluate("""(task => [(task.start + task.end) / 2000,
            runs[0].lanes.indexOf(task.lane)])(runs[0].tasks[2])""")
        self.browser.mouse("mouseMoved", self.point(GPU, microseconds)[0], self.centre(".lane", row)[1])
        self.assert_has(self.text("#details:not([hidden])"), "inner", "sw_fill")
        subprocess.run(["merge_traces", "empty.html", write_trace("empty.json", "idle", [])], check=True)
        self.browser.open("empty.html")
        self.assertIn("Nothing ran", self.text("main"))


result = unittest.main(argv=sys.argv[:1], exit=False).result
failed = len(result.failures) + len(result.errors)
print(f"{max(result.testsRun - failed, 0)} passed, {failed} failed, 0 skipped")
sys.exit(failed > 0)
