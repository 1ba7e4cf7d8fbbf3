"""Between pictures and the three topics of an RGB-D camera."""

import array
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from strips_planner.geometry.poses import Matrix
from strips_planner.model.errors import InputError, suggestion
from strips_planner.perception.vision import Picture
from strips_planner.ros.conversions.convert import to_stamp

TOPICS = {"image": Image, "depth_image": Image, "camera_info": CameraInfo}
"""Each is under the camera's name."""

# For each encoding, the type of a channel, and the channels of a pixel.
_COLORS = {"rgb8": ("u1", 3), "bgr8": ("u1", 3), "rgba8": ("u1", 4), "bgra8": ("u1", 4)}
_DEPTHS = {"16UC1": ("u2", 1), "mono16": ("u2", 1), "32FC1": ("f4", 1)}


class CameraTopics:
    """The publishers of a camera's three topics, as its driver would have them."""

    def __init__(self, node: Node, name: str) -> None:
        self._frame = f"{name}_optical_frame"
        self._publishers = [
            node.create_publisher(kind, f"{name}/{topic}", 5) for topic, kind in TOPICS.items()
        ]

    def publish(self, stamp: float, picture: Picture) -> None:
        header = Header(stamp=to_stamp(stamp), frame_id=self._frame)
        (fx, fy, cx, cy), (height, width) = picture.intrinsics, picture.depth.shape
        info = CameraInfo(header=header, height=height, width=width, distortion_model="plumb_bob")
        info.d, info.r = [0.0] * 5, np.eye(3).ravel()
        projection = np.array([[fx, 0, cx, 0], [0, fy, cy, 0], [0, 0, 1, 0]], float)
        info.k, info.p = projection[:, :3].ravel(), projection.ravel()
        millimetres = (picture.depth * 1000).round().astype("<u2")
        images = _image(header, "rgb8", picture.color), _image(header, "16UC1", millimetres)
        for publisher, message in zip(self._publishers, (*images, info), strict=True):
            publisher.publish(message)


def from_images(color: Image, depth: Image, info: CameraInfo, pose: Matrix) -> Picture:
    sizes = [f"{each.width}x{each.height}" for each in (color, depth, info)]
    if len(set(sizes)) > 1:
        raise InputError(
            f"the image, the depth and the camera info are {', '.join(sizes)}; "
            "they must agree, with the depth registered to the colour"
        )
    fx, _, cx, _, _, fy, cy = info.p[:7].tolist()
    if not (fx > 0 and fy > 0):
        raise InputError("the camera is not calibrated: its projection matrix has no focal length")
    rgb = _pixels(color, _COLORS)[:, :, :3][:, :, :: -1 if color.encoding.startswith("bgr") else 1]
    unit = 1.0 if depth.encoding == "32FC1" else 0.001
    metres = _pixels(depth, _DEPTHS)[:, :, 0].astype(np.float32) * unit
    return Picture(rgb, metres, (fx, fy, cx, cy), pose)


def _image(header: Header, encoding: str, pixels: NDArray[Any]) -> Image:
    height, width = pixels.shape[:2]
    image = Image(header=header, height=height, width=width, encoding=encoding)
    image.step, image.data = pixels[0].nbytes, array.array("B", pixels.tobytes())
    return image


def _pixels(image: Image, encodings: dict[str, tuple[str, int]]) -> NDArray[Any]:
    if image.encoding not in encodings:
        raise InputError(
            f"cannot read the encoding '{image.encoding}'{suggestion(image.encoding, encodings)}"
        )
    code, channels = encodings[image.encoding]
    kind = np.dtype(code).newbyteorder(">" if image.is_bigendian else "<")
    pixel = kind.itemsize * channels
    if image.step < image.width * pixel or len(image.data) < image.height * image.step:
        raise InputError("an image has less data than its size says")
    shape, strides = (image.height, image.width, channels), (image.step, pixel, kind.itemsize)
    return np.ndarray(shape, kind, image.data, strides=strides)
