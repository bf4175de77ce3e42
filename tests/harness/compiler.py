"""Compiles C against the public headers, as a user would, with this build's sanitizers."""

import os
import subprocess

from .process import ROOT, build_dir


def compile_c(source, output, *flags):
    sanitizers = os.environ.get("SEQ_SANITIZE")
    command = [os.environ.get("CC", "cc"), "-g", "-Wall", "-Wextra", "-Werror",
               *([f"-fsanitize={sanitizers}"] if sanitizers else []),
               f"-I{ROOT}/include", source, "-o", output, *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return output


def link_seqapi(source, output, *flags):
    (library,) = build_dir().glob("lib*/**/libmicroseq.so")
    return compile_c(source, output, library, f"-Wl,-rpath,{library.parent}", *flags)
