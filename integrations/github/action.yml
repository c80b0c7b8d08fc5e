name: tare
description: Compare a pull request's benchmarks with its base's, and keep one comment up to date

inputs:
  config:
    description: The file that says what to build and run, if it is not tare.json
    default: ''
  keep-builds:
    description: A folder to build in and keep the builds, for actions/cache
    default: ''
  comment:
    description: Whether to comment on the pull request. It needs the permission pull-requests write
    default: 'true'
  name:
    description: Tells this comment from those of other jobs, such as those of a matrix
    default: tare
  token:
    description: The token to comment with
    default: ${{ github.token }}

outputs:
  status:
    description: 0 if nothing is worse, 1 if something is, 2 after an error, and 3 if undecided
    value: ${{ steps.compare.outputs.status }}
  reports:
    description: The folder that has summary.md, junit.xml and run.json
    value: ${{ steps.compare.outputs.reports }}

# Values reach the scripts only as variables, so none of them can become shell code.
runs:
  using: composite
  steps:
    - name: Install tare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/install"'
    - name: Compare
      id: compare
      shell: bash
      env:
        CONFIG: ${{ inputs.config }}
        KEEP_BUILDS: ${{ inputs.keep-builds }}
      run: '"$GITHUB_ACTION_PATH/compare"'
    - name: Comment
      shell: bash
      env:
        WANTED: ${{ inputs.comment }}
        NAME: ${{ inputs.name }}
        GH_TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number }}
        REPORTS: ${{ steps.compare.outputs.reports }}
      run: '"$GITHUB_ACTION_PATH/comment"'
    - name: Give the gate's status
      shell: bash
      env:
        STATUS: ${{ steps.compare.outputs.status }}
      run: exit "$STATUS"
