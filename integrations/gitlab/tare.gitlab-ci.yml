# Gates merge requests with `tare ci`. The job's image needs git, your project's tools, and tare.
tare:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - tare ci
  artifacts:
    when: always
    expose_as: Benchmarks
    paths: [tare-reports/]
    reports:
      junit: tare-reports/junit.xml
