name: perf-history
description: Check a pull request for slowdowns, and record the main branch's performance history.

inputs:
  args:
    description: More options for `perf-history ci`, quoted as in a shell.
    default: ''
  comment:
    description: Keep the report in one comment on the pull request. Needs `pull-requests` write access.
    default: 'false'
  require-verdict:
    description: Fail, and not only warn, if a change could not be judged.
    default: 'false'
  site:
    description: After recording, write the site to this folder.
    default: ''
  working-directory:
    description: The folder of the project.
    default: .

outputs:
  exit-code:
    description: 0 if all is well, 1 for a regression, 2 for an error, 3 for no verdict.
    value: ${{ steps.ci.outputs.exit-code }}
  reports:
    description: The folder that holds comment.md, junit.xml and code-quality.json.
    value: ${{ steps.ci.outputs.reports }}

# Inputs reach the scripts through `env`, since an expression in `run` would become code.
# The caches are saved by steps of their own, because actions/cache saves nothing if a job fails.
runs:
  using: composite
  steps:
    - name: Install packages
      id: packages
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/install-packages" build ci
        key=$("$GITHUB_ACTION_PATH/scripts/ci-install" --key)
        echo "key=$key" >>"$GITHUB_OUTPUT"

    - name: Restore perf-history
      id: program
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/perf-history
        key: perf-history-${{ steps.packages.outputs.key }}

    - name: Build perf-history
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/ci-install" "$RUNNER_TEMP/perf-history"
        echo "$RUNNER_TEMP/perf-history/bin" >>"$GITHUB_PATH"

    - name: Save perf-history
      if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/perf-history
        key: perf-history-${{ steps.packages.outputs.key }}

    - name: Restore ccache
      id: ccache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/perf-ccache
        key: perf-ccache-${{ runner.arch }}-${{ github.job }}-${{ strategy.job-index }}-${{ github.sha }}
        restore-keys: perf-ccache-${{ runner.arch }}-${{ github.job }}-${{ strategy.job-index }}-

    - name: Run perf-history ci
      id: ci
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PERF_CI_ARGS: ${{ inputs.args }}
        PERF_CI_SITE: ${{ inputs.site }}
        PERF_CI_CONTAINER: ${{ job.container.id }}
      run: |
        # In a container, another user owns the checkout.
        if [[ -n $PERF_CI_CONTAINER ]]; then
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
        fi
        # Hosted runners have several kinds of processor, and each would start its own history.
        if [[ ${RUNNER_ENVIRONMENT-} == github-hosted ]]; then
          export PERF_MACHINE=${PERF_MACHINE:-github-${RUNNER_ARCH,,}}
        fi
        export CCACHE_DIR=$RUNNER_TEMP/perf-ccache CCACHE_MAXSIZE=${CCACHE_MAXSIZE:-500M}
        mkdir -p "$CCACHE_DIR"
        reports=$(mktemp -d "$RUNNER_TEMP/perf-reports.XXXXXX")
        xargs -r printf '%s\0' <<<"$PERF_CI_ARGS" >"$reports/args"
        mapfile -d '' args <"$reports/args"
        rm "$reports/args"
        code=0
        perf-history ci --site="$PERF_CI_SITE" "${args[@]}" --output="$reports" || code=$?
        printf 'exit-code=%s\nreports=%s\n' "$code" "$reports" >>"$GITHUB_OUTPUT"

    - name: Save ccache
      if: steps.ccache.outputs.cache-hit != 'true' && github.event_name != 'merge_group'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/perf-ccache
        key: ${{ steps.ccache.outputs.cache-primary-key }}

    - name: Comment
      if: inputs.comment == 'true' && github.event_name == 'pull_request'
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        GH_ENTERPRISE_TOKEN: ${{ github.token }}
        REPORTS: ${{ steps.ci.outputs.reports }}
        NUMBER: ${{ github.event.pull_request.number }}
        COMMIT: ${{ github.event.pull_request.head.sha }}
        KEY: ${{ github.workflow }} ${{ github.job }} ${{ strategy.job-index }} ${{ inputs.working-directory }} ${{ inputs.args }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/ci-comment" "$REPORTS/comment.md" "$NUMBER" "$COMMIT" "$KEY" ||
          echo "::warning::No comment was left. That needs gh and 'pull-requests: write', which a fork's pull request never has. The report is in the job's summary."

    - name: Give the verdict
      shell: bash
      env:
        CODE: ${{ steps.ci.outputs.exit-code }}
        REQUIRE_VERDICT: ${{ inputs.require-verdict }}
      run: |
        [[ $CODE == 3 && $REQUIRE_VERDICT != true ]] || exit "$CODE"
