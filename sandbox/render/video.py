"""Encoding frames as a GIF, or as an MP4 through ffmpeg. Another thread encodes the frames as they arrive."""

import contextlib
import errno
import queue
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pygame
from PIL import GifImagePlugin, Image, ImageChops

from sandbox.play.files import replacing

RATES = {".gif": 25, ".mp4": 60}
"""The frame rate of each format, in frames per second. A GIF frame lasts a whole number of centiseconds."""
MAX_QUEUED_FRAMES = 16
TO_BT709 = (
    "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd,format=yuv420p,"
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv"
)
"""The ffmpeg filters that convert RGB frames to BT.709, and tag them as that.

Without them ffmpeg writes BT.601 with no tag. Players take such a video for BT.709, which shifts its colours.
"""


class _AbandonedError(Exception):
    """The error that stops the writer thread, and discards its file, when a video is abandoned."""


def check_video(file: Path) -> None:
    """Raise `ValueError` if the file's suffix is not a supported format, or if the format needs a missing ffmpeg."""
    if file.suffix.lower() not in RATES:
        raise ValueError(f"a video's name must end in .gif or .mp4, got {file.name!r}")
    if file.suffix.lower() == ".mp4" and not shutil.which("ffmpeg"):
        raise ValueError("an MP4 needs ffmpeg, which is not on the PATH; install it, or make a .gif")


class Video:
    """A video that is being written. Every frame is scaled to `size`. The file appears only when it is complete."""

    def __init__(self, file: Path, size: tuple[int, int]) -> None:
        check_video(file)
        self.file, self._size, self._rate = file, size, RATES[file.suffix.lower()]
        self.seconds = 0.0
        """The length of the video so far, in s. This is the time that the next frame should show."""
        self._count = 0
        self._queue: queue.Queue[Image.Image | bool] = queue.Queue(MAX_QUEUED_FRAMES)
        pool = ThreadPoolExecutor(1)
        self._writer = pool.submit(self._write)
        pool.shutdown(wait=False)

    def add(self, surface: pygame.Surface) -> None:
        """Queue a frame for encoding. Raise `OSError` if writing has failed."""
        self._count += 1
        self.seconds = self._count / self._rate
        self._enqueue(Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB")))

    def finish(self) -> None:
        """Wait until the file is written. Raise `OSError` if writing has failed."""
        self._enqueue(True)
        self._writer.result()

    def abandon(self) -> None:
        """Stop writing and leave no file. A video that is already finished is kept."""
        if not self._writer.done():
            self._enqueue(False)
            self._writer.exception()

    def _enqueue(self, item: Image.Image | bool) -> None:
        """Queue a frame, or True to finish, or False to abandon. Raise the writer's error if the writer has failed."""
        while not self._writer.done():
            with contextlib.suppress(queue.Full):
                return self._queue.put(item, timeout=0.05)
        return self._writer.result()

    def _frames(self) -> Iterator[Image.Image]:
        """Yield the queued frames at the video's size, until the video is finished or abandoned."""
        while not isinstance(item := self._queue.get(), bool):
            yield item if item.size == self._size else item.resize(self._size, Image.Resampling.BILINEAR)
        if not item:
            raise _AbandonedError

    def _write(self) -> None:
        with replacing(self.file) as draft:
            (self._write_gif if self.file.suffix.lower() == ".gif" else self._write_mp4)(draft)

    def _write_gif(self, file: Path) -> None:
        """Write a GIF in which each frame has its own palette and covers only the rectangle that changed."""
        before = None
        with file.open("wb") as stream:
            for frame in self._frames():
                changed = (0, 0, *frame.size)
                if before:
                    changed = ImageChops.difference(frame, before).getbbox() or (0, 0, 1, 1)
                patch = frame.crop(changed).quantize(method=Image.Quantize.FASTOCTREE)
                if before is None:
                    stream.writelines(GifImagePlugin.getheader(patch.copy(), info={"loop": 0})[0])
                options = {"duration": 1000 // self._rate, "include_color_table": True, "disposal": 1}
                stream.writelines(GifImagePlugin.getdata(patch, changed[:2], **options))
                before = frame
            stream.write(b";")

    def _write_mp4(self, file: Path) -> None:
        """Write an MP4 by piping raw frames to ffmpeg."""
        source = f"-f rawvideo -pix_fmt rgb24 -s {self._size[0]}x{self._size[1]} -r {self._rate} -i -"
        target = f"-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,{TO_BT709} -movflags +faststart -f mp4"
        command = ["ffmpeg", "-v", "error", "-y", *source.split(), *target.split(), f"file:{file}"]
        with tempfile.TemporaryFile() as errors:
            with subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, stderr=errors) as encoder:
                assert encoder.stdin is not None
                with contextlib.suppress(BrokenPipeError):  # If ffmpeg exits early, its error is raised below.
                    for frame in self._frames():
                        encoder.stdin.write(frame.tobytes())
            if encoder.returncode:
                errors.seek(0)
                raise OSError(errno.EIO, f"ffmpeg failed: {errors.read(500).decode(errors='replace').strip()}")
