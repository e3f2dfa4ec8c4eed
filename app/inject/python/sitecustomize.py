"""Python runs this at the start of a checked script. It has Numba and PyCUDA compile with source lines."""

import ctypes
import functools
import importlib.abc
import importlib.machinery
import importlib.util
import os
import sys
from types import ModuleType
from typing import Any, Callable, Optional, Sequence

FOLDER = os.path.dirname(os.path.abspath(__file__))


@functools.lru_cache(maxsize=None)
def simulator() -> ctypes.CDLL:
    library = ctypes.PyDLL(os.path.join(FOLDER, "..", "libbufscope-gpu.so"))
    library.bufscope_line_of_source.restype = ctypes.c_char_p
    return library


def add_lines_to_numba(module: Any) -> None:
    original = module.CUDADispatcher.__init__

    @functools.wraps(original)
    def with_lines(self: Any, py_func: Any, targetoptions: dict, *more: Any, **named: Any) -> None:
        original(self, py_func, {**targetoptions, "lineinfo": not targetoptions.get("debug")}, *more, **named)

    module.CUDADispatcher.__init__ = with_lines


def make_pycuda_compile_to_ptx(module: Any) -> None:
    original = module.compile_plain

    @functools.wraps(original)
    def to_ptx(source: str, options: list, keep: bool, nvcc: str, cache_dir: Any, target: str = "cubin") -> bytes:
        # PyCUDA puts these around the user's text.
        before, after = ('extern "C" {\n', "\n}\n") if source.startswith('extern "C" {\n') else ("", "")
        own = source[len(before):len(source) - len(after)]
        line = simulator().bufscope_line_of_source(own.encode()).decode()
        return original(before + line + own + after, [*options, "-lineinfo"], keep, nvcc, False, "ptx")

    module.compile_plain = to_ptx


def describe_pycuda_arrays(module: Any) -> None:
    original = module.GPUArray.__init__

    @functools.wraps(original)
    def described(self: Any, *given: Any, **named: Any) -> None:
        original(self, *given, **named)
        if not self.size or self.gpudata is None:
            return
        kind, bits = self.dtype.kind, 8 * self.dtype.itemsize
        name = {"f": f"f{bits}", "i": f"i{bits}", "u": f"u{bits}", "b": "u8", "c": f"f{bits // 2}x2"}.get(kind, "")
        words = ctypes.c_int64 * len(self.shape)
        simulator().bufscope_describe_array(ctypes.c_uint64(int(self.gpudata)), name.encode(), ctypes.c_int64(bits // 8),
                                            len(self.shape), words(*self.shape), words(*self.strides))

    module.GPUArray.__init__ = described


CHANGES: dict = {
    "numba.cuda.dispatcher": add_lines_to_numba,
    "pycuda.compiler": make_pycuda_compile_to_ptx,
    "pycuda.gpuarray": describe_pycuda_arrays,
}


class ChangingLoader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        change: Callable[[Any], None] = CHANGES[self.name]
        change(module)


class ChangingFinder(importlib.abc.MetaPathFinder):
    """Leaves the search to the other finders, and changes the module once it has run."""

    def find_spec(self, name: str, path: Optional[Sequence[str]],
                  target: Optional[ModuleType] = None) -> Optional[importlib.machinery.ModuleSpec]:
        for finder in sys.meta_path if name in CHANGES else ():
            spec = None if finder is self else finder.find_spec(name, path, target)
            if spec is not None and spec.origin is not None:
                spec.loader = ChangingLoader(name, spec.origin)
                return spec
        return None


def run_the_hidden_sitecustomize() -> None:
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != FOLDER]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


run_the_hidden_sitecustomize()
sys.meta_path.insert(0, ChangingFinder())
