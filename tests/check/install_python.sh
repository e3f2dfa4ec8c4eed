#!/usr/bin/env bash
# Makes the Python environment of the tests in BUILD_FOLDER/python, unless it is up to date.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
build=$(readlink -f "$1")
python=$build/python
stamp=$(cat "$here"/requirements.txt "$here"/install_python.sh | sha256sum)
[[ ! -e $python/stamp || $(<"$python/stamp") != "$stamp" ]] || exit 0

echo "dev: installing Numba, cuda.core and PyCUDA from PyPI into $python"
/usr/bin/python3 -m venv --clear "$python"
pip=("$python/bin/pip" --quiet --disable-pip-version-check)
"${pip[@]}" install --no-compile -r "$here/requirements.txt" setuptools wheel

# PyCUDA comes only as source. It links our libcuda, and builds soonest without optimisation.
"${pip[@]}" download --no-deps --no-build-isolation --no-binary pycuda -d "$python/source" pycuda==2026.1
tar -C "$python/source" --strip-components 1 -xf "$python"/source/pycuda-*.tar.gz
cat >"$python/source/siteconf.py" <<END
CUDA_ROOT = "$(echo "$python"/lib/python3*/site-packages/nvidia/cu13)"
CUDA_ENABLE_CURAND = False
CUDADRV_LIB_DIR = ["$build/lib/bufscope/sim"]
CUDADRV_LIBNAME = [":libcuda.so.1"]
CXXFLAGS = ["-O0", "-g0", "-w"]
END
CC="ccache gcc" CXX="ccache g++" "${pip[@]}" install --no-build-isolation "$python/source"
rm -r "$python/source"
echo "$stamp" >"$python/stamp"
