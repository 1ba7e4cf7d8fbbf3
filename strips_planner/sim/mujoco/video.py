"""A video of the demo. Poses are noted during the run and drawn after it, so it is not slowed."""

import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple, cast

import imageio_ffmpeg
import mujoco
from PIL import Image, ImageDraw, ImageFont

from strips_planner.execution.events import Event
from strips_planner.files.outputs import GIF, MP4, FileType, Output
from strips_planner.files.text import FilePath
from strips_planner.model.errors import InputError
from strips_planner.sim.mujoco.viewpoint import aim, for_show, parts
from strips_planner.views.captions import at_work, news


class _Format(NamedTuple):
    file_type: FileType
    size: tuple[int, int]
    rate: float
    options: str
    """For ffmpeg."""


_PALETTE = "split[a][b];[a]palettegen=96[p];[b][p]paletteuse=dither=none:diff_mode=rectangle"
_FORMATS = {
    ".mp4": _Format(MP4, (960, 544), 25, "-f mp4 -c:v libx264 -crf 20 -pix_fmt yuv420p"),
    ".gif": _Format(GIF, (608, 352), 6.25, f"-f gif -vf {_PALETTE}"),
}
_LINES = 19  # of text that would fill a frame
_LAST_FRAME = 2.0  # seconds
_COLORS = {"disturbance": "#ffc24d", "repeated": "#8fc0ff", "succeeded": "#6fe0a5"}


class Video:
    """A run's poses, to be drawn. It raises `InputError` at once if the file cannot be written."""

    def __init__(self, path: FilePath, model: mujoco.MjModel) -> None:
        if (suffix := Path(path).suffix.lower()) not in _FORMATS:
            raise InputError(f"{path}: a video's name must end in {' or '.join(_FORMATS)}")
        self._format = _FORMATS[suffix]
        self._output = Output(path, self._format.file_type)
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
        """Draw the run in real time from its first event to its last, then a still of the end."""
        if not (events and self._poses):
            return
        width, height = self._format.size
        poses = [pose for pose in self._poses if events[0].time <= pose[0] < events[-1].time]
        poses.append((events[-1].time, self._poses[-1][1]))
        data, camera = mujoco.MjData(self._model), mujoco.MjvCamera()
        aim(camera, self._model)
        with (
            mujoco.Renderer(self._model, height, width) as renderer,
            self._output.draft() as draft,
            _encoder(draft, self._format) as encode,
        ):
            for number, (time, qpos) in enumerate(poses, 1):
                say(f"drawing frame {number} of {len(poses)}")
                data.qpos = qpos
                mujoco.mj_forward(self._model, data)
                renderer.update_scene(data, camera)
                frame = Image.fromarray(renderer.render())
                _legend(frame, self._model)
                _caption(frame, at_work(events, time), news(events, disturbances, time))
                encode(frame.tobytes())
            for _ in range(round(_LAST_FRAME * self._format.rate)):
                encode(frame.tobytes())


@contextmanager
def _encoder(file: Path, video: _Format) -> Iterator[Callable[[bytes], object]]:
    """Pipe frames to ffmpeg. Unlike `imageio_ffmpeg.write_frames`, raise `OSError` if it fails."""
    frames = "-f rawvideo -pix_fmt rgb24 -s {}x{} -r {} -i -".format(*video.size, video.rate)
    options = f"-y -loglevel error {frames} {video.options}".split()
    command = [imageio_ffmpeg.get_ffmpeg_exe(), *options, str(file.absolute())]
    with TemporaryFile() as log:
        with (
            suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log) as ffmpeg,
        ):
            yield cast(IO[bytes], ffmpeg.stdin).write
        log.seek(0)
        errors = log.read().decode(errors="replace").splitlines()
    if ffmpeg.returncode or errors:
        raise OSError(errors[-1] if errors else f"ffmpeg exited with code {ffmpeg.returncode}")


def _legend(frame: Image.Image, model: mujoco.MjModel) -> None:
    line, right = frame.height // _LINES, frame.width
    pen, font = ImageDraw.Draw(frame), ImageFont.load_default(0.72 * line)
    for name, body in reversed(parts(model).items()):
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
        top = frame.height - line // 3 - row * line
        put(f"{kind.upper()}  {words}", top, _COLORS.get(kind, "#d0b8ff"))
