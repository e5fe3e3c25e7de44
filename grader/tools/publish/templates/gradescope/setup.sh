#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -eu

source=$(cd -- "$(dirname -- "$0")" && pwd)

# Submissions may run as a user of their own, who must reach the compiler and cudalab's libraries,
# but not the course: its checks, its seed and the results.
umask 022
export CUDALAB_HOME=/opt/cudalab-tools
mkdir -p /opt/cudalab
cp -R "$source/." /opt/cudalab
chmod -R a+rX /opt/cudalab
bash /opt/cudalab/cudalab --version
chmod go= /opt/cudalab/labs /opt/cudalab/course.json

# A set-up that cannot grade fails here, rather than on the first student's work.
CUDALAB_WORKSPACE=/opt/cudalab /opt/cudalab/build/bin/cudalab autograde --try
