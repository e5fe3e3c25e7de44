name: Grade

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: grade-${{ github.ref }}
  cancel-in-progress: true

jobs:
  grade:
    name: Grade the labs
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # Saved apart from the restore, because a job with an unfinished lab ends as failed.
      - name: Restore the CUDA compiler
        id: compiler
        uses: actions/cache/restore@v4
        with:
          path: ~/.local/share/cudalab
          key: cudalab-ubuntu-24.04-${{ hashFiles('scripts/setup', 'cmake/libraries.txt') }}
      - name: Install what is missing, and build the grader
        run: bash ./cudalab --version
      - name: Save the CUDA compiler
        if: steps.compiler.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.local/share/cudalab
          key: ${{ steps.compiler.outputs.cache-primary-key }}
      - name: Grade
        run: bash ./cudalab grade --device sim --format github
