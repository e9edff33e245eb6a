# Add to .gitlab-ci.yml. The job fails unless the verdict is Go.
# CI/CD variables: BAREMO_SOURCE (git+https://HOST/PATH/baremo@TAG, or a wheel's URL), the judge's
# key, and any ${NAME} that baremo.toml uses.
baremo:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.cache
  cache:
    key: baremo-model
    paths: [.cache/baremo]
  before_script:
    - pip install "$BAREMO_SOURCE"
  script:
    - if [ -f baseline.json ]; then set -- --baseline baseline.json; fi
    - baremo run "$@" --junit junit.xml --html report.html --json > run.json
  artifacts:
    when: always
    paths: [run.json, report.html]
    reports:
      junit: junit.xml
