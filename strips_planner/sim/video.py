"""A video of the demo. Poses are noted during the run and drawn after it, so it is not slowed."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import imageio_ffmpeg
import mujoco
from PIL import Image, ImageDraw, ImageFont

from strips_planner.execution.events import Event
from strips_planner.model.errors import InputError
from strips_planner.model.files import FilePath
from strips_planner.sim.shot import aim, blocks, for_show
from strips_planner.views.archive import writable
from strips_planner.views.captions import at_work, news


class _Format(NamedTuple):
    size: tuple[int, int]
    rate: float
    encoding: dict[str, Any]


_PALETTE = "split[a][b];[a]palettegen=96[p];[b][p]paletteuse=dither=none:diff_mode=rectangle"
_GIF = {"codec": "gif", "pix_fmt_out": "pal8", "quality": None, "output_params": ["-vf", _PALETTE]}
_FORMATS = {
    ".mp4": _Format((960, 544), 25, {"codec": "libx264", "quality": 6}),
    ".gif": _Format((608, 352), 6.25, _GIF),
}
_LINES = 19  # of text that would fill a frame
_LAST_FRAME = 2.0  # seconds
_COLORS = {"disturbance": "#ffc24d", "repeated": "#8fc0ff", "succeeded": "#6fe0a5"}


class Video:
    """Raises `InputError` at once if the file cannot be written."""

    def __init__(self, path: FilePath, model: mujoco.MjModel) -> None:
        self._file = writable(path)
        if (suffix := self._file.suffix.lower()) not in _FORMATS:
            raise InputError(f"{path}: a video's name must end in {' or '.join(_FORMATS)}")
        self._format = _FORMATS[suffix]
        self._poses: list[tuple[float, list[float]]] = []
        self._model = for_show(model)
        self._model.vis.global_.offwidth, self._model.vis.global_.offheight = self._format.size

    def add(self, time: float, qpos: Iterable[float]) -> None:
        poses = self._poses
        if not poses or time + 1e-6 >= poses[0][0] + len(poses) / self._format.rate:
            poses.append((time, list(qpos)))

    def write(
        self,
        events: Sequence[Event],
        disturbances: Sequence[tuple[float, str]],
        say: Callable[[str], object],
    ) -> None:
        """From the first event to the last, in real time, and then a still of the end."""
        if not (events and self._poses):
            return
        size, rate, encoding = self._format
        poses = [pose for pose in self._poses if events[0].time <= pose[0] < events[-1].time]
        poses.append((events[-1].time, self._poses[-1][1]))
        data, camera = mujoco.MjData(self._model), mujoco.MjvCamera()
        aim(camera)
        encoder = imageio_ffmpeg.write_frames(
            self._file.absolute(), size, fps=rate, ffmpeg_log_level="error", **encoding
        )
        with mujoco.Renderer(self._model, size[1], size[0]) as renderer, closing(encoder):
            encoder.send(None)
            for number, (time, qpos) in enumerate(poses, 1):
                say(f"drawing frame {number} of {len(poses)}")
                data.qpos = qpos
                mujoco.mj_forward(self._model, data)
                renderer.update_scene(data, camera)
                frame = Image.fromarray(renderer.render())
                _legend(frame, self._model)
                _caption(frame, at_work(events, time), news(events, disturbances, time))
                encoder.send(frame.tobytes())
            for _ in range(round(_LAST_FRAME * rate)):
                encoder.send(frame.tobytes())


def _legend(frame: Image.Image, model: mujoco.MjModel) -> None:
    line, right = frame.height // _LINES, frame.width
    pen, font = ImageDraw.Draw(frame), ImageFont.load_default(0.72 * line)
    for name, body in reversed(blocks(model).items()):
        color = (255 * model.geom_rgba[model.body_geomadr[body], :3]).astype(int).tolist()
        width, right = max(line, pen.textlength(name, font) + 6), right - line // 3
        pen.rectangle((right - width, line // 3, right, line // 3 + line), tuple(color))
        ink = "black" if color[1] > 150 else "white"
        pen.text((right - width / 2, line // 3 + line / 2), name, ink, font, "mm")
        right -= round(width)


def _caption(frame: Image.Image, steps: dict[str, str], items: list[tuple[str, str]]) -> None:
    line = frame.height // _LINES
    pen, font = ImageDraw.Draw(frame), ImageFont.load_default(0.72 * line)

    def put(text: str, top: int, color: str) -> None:
        left, _, right, _ = pen.textbbox((line // 2, top), text, font)
        pen.rectangle((left - 4, top, right + 4, top + line - 1), "#14181f")
        pen.text((line // 2, top + line // 2), text, color, font, "lm")

    for row, (performer, step) in enumerate(sorted(steps.items())):
        put(f"{performer}: {step}", line // 3 + row * line, "white")
    for row, (kind, words) in enumerate(reversed(items[-3:]), 1):
        put(
            f"{kind.upper()}  {words}",
            frame.height - line // 3 - row * line,
            _COLORS.get(kind, "#d0b8ff"),
        )
