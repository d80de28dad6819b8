"""Runs a small model on OpenVINO's GPU plugin and on its CPU plugin, and compares the outputs.

    openvino_models.py LIBOPENVINO_C MODEL f32|f16
"""

import ctypes as C
import sys
import tempfile
import xml.etree.ElementTree as xml
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

import numpy as np
from numpy.typing import NDArray

# Of the largest output. Halves have 11 bits, and the models are a few layers deep.
TOLERANCES = {"f32": 1e-4, "f16": 2e-2}
random = np.random.RandomState(1)


@dataclass
class Value:
    layer: int
    port: int
    shape: tuple[int, ...]


class Model:
    """Writes OpenVINO's IR: the layers in XML, and the weights in a second file."""

    def __init__(self) -> None:
        self.root = xml.Element("net", name="model", version="11")
        self.layers = xml.SubElement(self.root, "layers")
        self.edges = xml.SubElement(self.root, "edges")
        self.weights = b""

    def add(self, kind: str, inputs: list[Value], result: tuple[int, ...] | None, opset: int = 1,
            precision: str = "FP32", **attributes: object) -> Value:
        def add_port(side: xml.Element, index: int, shape: tuple[int, ...], **more: str) -> None:
            port = xml.SubElement(side, "port", more, id=str(index))
            for size in shape:
                xml.SubElement(port, "dim").text = str(size)

        number = len(self.layers)
        layer = xml.SubElement(self.layers, "layer", id=str(number), name=f"{kind}{number}",
                               type=kind, version=f"opset{opset}")
        xml.SubElement(layer, "data",
                       {key: str(value).strip("()") for key, value in attributes.items()})
        ports = xml.SubElement(layer, "input")
        for index, value in enumerate(inputs):
            add_port(ports, index, value.shape)
            xml.SubElement(self.edges, "edge", {
                "from-layer": str(value.layer), "from-port": str(value.port),
                "to-layer": str(number), "to-port": str(index)})
        if result is not None:
            add_port(xml.SubElement(layer, "output"), len(inputs), result, precision=precision)
        return Value(number, len(inputs), result or ())

    def parameter(self, *shape: int) -> Value:
        return self.add("Parameter", [], shape, shape=shape, element_type="f32")

    def constant(self, array: NDArray[Any]) -> Value:
        name, precision = ("f32", "FP32") if array.dtype == np.float32 else ("i64", "I64")
        offset, self.weights = len(self.weights), self.weights + array.tobytes()
        return self.add("Const", [], array.shape, precision=precision, element_type=name,
                        shape=",".join(map(str, array.shape)), offset=offset, size=array.nbytes)

    def learnt(self, *shape: int) -> Value:
        scale = np.prod(shape[1:]) ** -0.5
        return self.constant((random.standard_normal(shape) * scale).astype(np.float32))

    def dense(self, x: Value, width: int) -> Value:
        return self.add("MatMul", [x, self.learnt(width, x.shape[-1])], (*x.shape[:-1], width),
                        transpose_a="false", transpose_b="true")

    def save(self, output: Value, path: Path) -> None:
        self.add("Result", [output], None)
        xml.ElementTree(self.root).write(path)
        path.with_suffix(".bin").write_bytes(self.weights)


def attention(model: Model, queries: int = 24, causal: str = "false") -> Value:
    query = model.parameter(1, 2, queries, 64)
    keys, values = model.parameter(1, 2, 24, 64), model.parameter(1, 2, 24, 64)
    return model.add("ScaledDotProductAttention", [query, keys, values], query.shape, 13,
                     causal=causal)


def feed_forward(model: Model) -> Value:
    x = model.parameter(1, 8, 64)
    normal = model.add("MVN", [x, model.constant(np.array([2], np.int64))], x.shape, 6, eps=1e-5,
                       normalize_variance="true", eps_mode="INSIDE_SQRT")
    wide = model.dense(normal, 96)
    narrow = model.dense(model.add("Gelu", [wide], wide.shape, 7, approximation_mode="ERF"), 64)
    return model.add("SoftMax", [model.add("Add", [x, narrow], x.shape)], x.shape, 8, axis=2)


def convolution(model: Model) -> Value:
    x = model.parameter(1, 3, 12, 12)
    for channels in 16, 32:
        x = model.add("Convolution", [x, model.learnt(channels, x.shape[1], 3, 3)],
                      (1, channels, 12, 12), strides=(1, 1), dilations=(1, 1), pads_begin=(1, 1),
                      pads_end=(1, 1))
        x = model.add("ReLU", [x], x.shape)
    return model.add("MaxPool", [x], (1, 32, 6, 6), strides=(2, 2), kernel=(2, 2),
                     pads_begin=(0, 0), pads_end=(0, 0), rounding_type="floor")


MODELS: dict[str, Callable[[Model], Value]] = {
    "attention": attention,
    "causal-attention": lambda model: attention(model, causal="true"),
    "next-token": lambda model: attention(model, queries=1),
    "feed-forward": feed_forward,
    "convolution": convolution,
}


class Runtime:
    def __init__(self, library: str) -> None:
        self.library = C.CDLL(library)
        self.library.ov_get_last_err_msg.restype = C.c_char_p
        self.core = self.get("ov_core_create")

    def call(self, function: str, *arguments: object) -> None:
        if getattr(self.library, function)(*arguments) != 0:
            sys.exit(f"{function}: {self.library.ov_get_last_err_msg().decode()}")

    def get(self, function: str, *arguments: object) -> C.c_void_p:
        """For the functions whose last argument takes a pointer or a size."""
        result = C.c_void_p()
        self.call(function, *arguments, C.byref(result))
        return result

    def contents(self, tensor: C.c_void_p) -> NDArray[Any]:
        data = C.cast(self.get("ov_tensor_data", tensor), C.POINTER(C.c_float))
        return np.ctypeslib.as_array(data, (self.get("ov_tensor_get_size", tensor).value or 0,))

    def infer(self, path: Path, device: str, precision: str) -> NDArray[Any]:
        compiled = C.c_void_p()
        self.call("ov_core_compile_model_from_file", self.core, bytes(path), device.encode(),
                  C.c_size_t(2), C.byref(compiled), b"INFERENCE_PRECISION_HINT", precision.encode())
        request = self.get("ov_compiled_model_create_infer_request", compiled)
        for index in range(self.get("ov_compiled_model_inputs_size", compiled).value or 0):
            values = self.contents(
                self.get("ov_infer_request_get_input_tensor_by_index", request, C.c_size_t(index)))
            values[:] = np.random.RandomState(index).standard_normal(values.size)
        self.call("ov_infer_request_infer", request)
        return self.contents(self.get("ov_infer_request_get_output_tensor", request)).copy()


def main(library: str, name: str, precision: str) -> int:
    runtime, model = Runtime(library), Model()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.xml"
        model.save(MODELS[name](model), path)
        expected, got = runtime.infer(path, "CPU", "f32"), runtime.infer(path, "GPU", precision)
    error = abs(got - expected).max() / abs(expected).max()
    print(f"{name}, {precision}: relative error {error:.2g} over {got.size} values")
    return 0 if error <= TOLERANCES[precision] else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
