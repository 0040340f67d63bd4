# Checks every test for races on runners with no GPU. Set the repository variable WARPSAN_URL to warpsan's git URL.
name: warpsan

on: [push, pull_request]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    runs-on: ubuntu-latest
    container: debian:12
    env:
      WARPSAN_URL: ${{ vars.WARPSAN_URL }}
    steps:
      - name: Fetch warpsan
        id: fetch
        run: |
          apt-get update && apt-get install -y ca-certificates dpkg-dev file git
          git clone --depth 1 -- "$WARPSAN_URL" warpsan
          echo "commit=$(git -C warpsan rev-parse HEAD)" >> "$GITHUB_OUTPUT"
      - uses: actions/cache@v4
        id: cache
        with:
          path: package
          key: warpsan-${{ steps.fetch.outputs.commit }}
      - name: Build its package
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          warpsan/tools/build run
          cpack --config warpsan/build/CPackConfig.cmake -B "$PWD/package"
      - uses: actions/upload-artifact@v4
        with:
          name: warpsan-package
          path: package/*.deb

  test:
    needs: package
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: warpsan-package
      - run: apt-get update && apt-get install -y ./warpsan_*.deb cmake make libgtest-dev
      - name: Build
        run: |
          eval "$(warpsan env)"
          cmake -B build
          cmake --build build --parallel "$(nproc)"
      - name: Run this shard's tests
        run: |
          export WARPSAN_OPTIONS="report-dir=$PWD/reports timeout=300"
          ctest --test-dir build --output-on-failure -I "${{ matrix.shard }},,${{ strategy.job-total }}"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reports-${{ matrix.shard }}
          path: reports

  report:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:12
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: artifacts
      - run: apt-get install -y ./artifacts/warpsan-package/warpsan_*.deb
      - name: Merge the shards' reports
        run: warpsan report artifacts/reports-* --fail-if-unchecked --source-root . --sarif warpsan.sarif
      - uses: github/codeql-action/upload-sarif@v3
        if: ${{ !cancelled() && hashFiles('warpsan.sarif') != '' }}
        with:
          sarif_file: warpsan.sarif
          category: warpsan
