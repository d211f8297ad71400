# A GitLab CI job that checks merge requests for slowdowns, and records the default branch's history.
spec:
  inputs:
    source:
      type: string
      description: The git URL of perf-history.
    ref:
      type: string
      description: Its tag, branch or full commit id.
      default: HEAD
    image:
      type: string
      description: Debian or one of its kin, with the tools that your build needs.
      default: buildpack-deps:bookworm
    stage:
      type: string
      default: test
    args:
      type: string
      description: More options for `perf-history ci`, quoted as in a shell.
      default: ""
---
perf-history:
  image: $[[ inputs.image ]]
  stage: $[[ inputs.stage ]]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    PERF_CI_SOURCE: $[[ inputs.source ]]
    PERF_CI_REF: $[[ inputs.ref ]]
  cache:
    key: $CI_JOB_NAME_SLUG
    paths: [.perf-cache]
    when: always
  # All is in `script`, which leaves `before_script` for your own packages.
  script:
    - |
      sources=$(mktemp -d)
      git init -q "$sources"
      git -C "$sources" fetch -q --depth=1 -- "$PERF_CI_SOURCE" "$PERF_CI_REF"
      git -C "$sources" checkout -q FETCH_HEAD
      "$sources/scripts/install-packages" build ci
      "$sources/scripts/ci-install" "$CI_PROJECT_DIR/.perf-cache/program"
      export PATH="$CI_PROJECT_DIR/.perf-cache/program/bin:$PATH"
      export CCACHE_DIR="$CI_PROJECT_DIR/.perf-cache/ccache" CCACHE_MAXSIZE="${CCACHE_MAXSIZE:-500M}"
      # Shared runners have several kinds of processor, and each would start its own history.
      export PERF_MACHINE="${PERF_MACHINE:-gitlab-$(uname -m)}"
    - |
      # Where the job's own token may not push, an access token can. It is kept out of every file.
      if [ -n "${PERF_PUSH_TOKEN-}" ]; then
        count=${GIT_CONFIG_COUNT:-0}
        export "GIT_CONFIG_KEY_$count=remote.origin.pushurl" GIT_CONFIG_COUNT=$((count + 1))
        export "GIT_CONFIG_VALUE_$count=${CI_PROJECT_URL%%://*}://perf:$PERF_PUSH_TOKEN@${CI_PROJECT_URL#*://}.git"
      fi
    - |
      perf-history ci --output="$CI_PROJECT_DIR/perf-reports" $[[ inputs.args ]] || exit $?
  # Exit code 3 means that the change could not be judged. It shows as a warning.
  allow_failure:
    exit_codes: 3
  artifacts:
    when: always
    expose_as: Performance
    paths: [perf-reports/]
    reports:
      junit: perf-reports/junit.xml
      codequality: perf-reports/code-quality.json
