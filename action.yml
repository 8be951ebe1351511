name: sitegauge check
description: Find broken links and broken SEO rules in a site or a build folder.
inputs:
  site:
    description: The URL or the folder to check.
    required: true
  options:
    description: Options of `sitegauge check`, one on each line and without quotes. sitegauge.toml applies too.
    default: ""
runs:
  using: composite
  steps:
    - name: Install sitegauge
      shell: bash
      # With -I, Python imports nothing from the repository that is being checked.
      run: |
        python3 -I -m venv "$RUNNER_TEMP/sitegauge"
        install=("$RUNNER_TEMP/sitegauge/bin/python" -I -m pip install --quiet --disable-pip-version-check)
        "${install[@]}" --require-hashes -r "$GITHUB_ACTION_PATH/requirements/run.txt"
        "${install[@]}" --no-deps "$GITHUB_ACTION_PATH"
    - name: Check the site
      shell: bash
      # The inputs reach the script as variables, so the shell never reads them as code.
      env:
        INPUT_SITE: ${{ inputs.site }}
        INPUT_OPTIONS: ${{ inputs.options }}
      run: |
        words=()
        while read -r name value; do
          if [[ $name == *=* ]]; then
            words+=("$name${value:+ $value}")
          elif [[ -n $name ]]; then
            words+=("$name" ${value:+"$value"})
          fi
        done <<< "$INPUT_OPTIONS"
        "$RUNNER_TEMP/sitegauge/bin/sitegauge" check "${words[@]}" -- "$INPUT_SITE"
