"""Goals from YAML, results judged, and images read, on real message types."""

import array

import harness  # noqa: F401 (skips where there is no ROS)
import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_srvs.srv import SetBool

from strips_planner.model.errors import InputError
from strips_planner.ros.bridges import results
from strips_planner.ros.conversions import fields
from strips_planner.ros.conversions.images import from_images


def build(kind, tree):
    return fields.build(fields.interface(kind, "msg"), tree, lambda branch: branch)


def test_the_type_of_a_field_decides_what_its_text_means():
    info = build("sensor_msgs/CameraInfo", {"roi": {"do_rectify": "no"}, "d": ("1", "2e1")})
    assert (info.roi.do_rectify, list(info.d)) == (False, [1.0, 20.0])
    path = build("nav_msgs/msg/Path", {"poses": ({"header": {"frame_id": "007"}},)})
    assert fields.Field(type(path), "poses[-1].header.frame_id").read(path) == "007"


@pytest.mark.parametrize(
    ("tree", "words"),
    [
        ({"hieght": "1"}, "did you mean 'height'"),
        ({"height": "1.5"}, "height: expected a value of type uint32"),
        ({"height": "-1"}, "uint32"),
        ({"d": ("nan",)}, "double"),
        ({"d": "1"}, "expected a list"),
        ({"k": ("1",)}, "expected 9 values"),
        ({"roi": {"do_rectify": "maybe"}}, "roi: do_rectify: "),
        ({"header": "map"}, "the fields of Header"),
    ],
)
def test_a_value_that_does_not_fit_is_named(tree, words):
    with pytest.raises(InputError, match=words):
        build("sensor_msgs/CameraInfo", tree)


@pytest.mark.parametrize("path", ["position", "header", "header[0]", "name[0].x", "a b", ""])
def test_a_path_must_lead_to_one_value(path):
    with pytest.raises(InputError):
        fields.Field(JointState, path)


def test_a_result_that_says_it_failed_is_believed_unless_the_user_expects_otherwise():
    result = SetBool.Response(success=False, message="jammed")
    assert results.complaints(result, None) == ["success is False, not True"]
    assert results.complaints(result, {"message": "jammed"}) == []


def test_nav2s_error_code_is_read():
    result = pytest.importorskip("nav2_msgs.action").NavigateToPose.Result
    assert results.complaints(result(), None) == []
    assert results.complaints(result(error_code=204), None) == ["error_code is 204, not 0"]


def image(encoding, data, step, **more):
    data = array.array("B", data)
    return Image(height=2, width=1, encoding=encoding, step=step, data=data, **more)


def test_images_are_read_in_any_order_of_bytes_and_with_padding():
    info = CameraInfo(height=2, width=1, p=[5.0, 0, 1, 0, 0, 6, 2, 0, 0, 0, 1, 0])
    color = image("bgra8", [1, 2, 3, 9, 0, 4, 5, 6, 9, 0], 5)
    metres = image("32FC1", np.array([0.5, 1.5], "<f4").tobytes(), 4)
    millimetres = image("16UC1", np.array([500, 1500], ">u2").tobytes(), 2, is_bigendian=1)
    for depth in (metres, millimetres):
        picture = from_images(color, depth, info, np.eye(4))
        assert picture.color.tolist() == [[[3, 2, 1]], [[6, 5, 4]]]
        assert picture.depth.ravel() == pytest.approx([0.5, 1.5])
        assert picture.intrinsics == (5, 6, 1, 2)
    for bad, words in [
        ((image("yuyv", [0] * 4, 2), metres, info), "encoding 'yuyv'"),
        ((color, image("32FC1", [0], 4), info), "less data"),
        ((color, metres, CameraInfo(height=2, width=1)), "not calibrated"),
        ((color, metres, CameraInfo(height=4, width=2)), "registered"),
    ]:
        with pytest.raises(InputError, match=words):
            from_images(*bad, np.eye(4))
