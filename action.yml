name: Set up tapguard
description: Builds tf from the referenced commit, or restores it from the cache, and puts it on PATH.
branding:
  icon: shield
  color: purple

runs:
  using: composite
  steps:
    - name: Name the build
      id: build
      shell: bash
      env:
        REF: ${{ github.action_ref }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        sources=$(find Makefile go.mod go.sum cmd internal patcher guard -type f -print0 | LC_ALL=C sort -z | xargs -0 shasum -a 256 | shasum -a 256)
        echo "key=tapguard-$RUNNER_OS-$RUNNER_ARCH-$REF-${sources%% *}" >>"$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/tapguard
        key: ${{ steps.build.outputs.key }}

    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v7
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - name: Build tf
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        REF: ${{ github.action_ref }}
      run: make -C "$GITHUB_ACTION_PATH" install PREFIX="$RUNNER_TEMP/tapguard" VERSION="${REF:-dev}"

    - name: Put tf on PATH
      shell: bash
      run: echo "$RUNNER_TEMP/tapguard/bin" >>"$GITHUB_PATH"
