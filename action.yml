name: mtcause
description: Say what is behind failing tests or slow traces, in the job summary

inputs:
  args:
    description: >-
      The arguments of mtcause, such as "analyze artifacts/ --fail-on suspect".
      Quotes group words. No shell expands them.
    required: true
  working-directory:
    description: The folder in which mtcause runs.
    default: .
  binary:
    description: >-
      The path of an installed mtcause. Without it, the action builds its own
      source, which needs Go 1.21 or later on the PATH.
    default: ""

outputs:
  exit-code:
    description: 0 if done, 1 if a gate tripped, 2 for bad input or usage.
    value: ${{ steps.mtcause.outputs.exit-code }}

runs:
  using: composite
  steps:
    # The inputs go through the environment, so they never become part of a script.
    - id: mtcause
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        MTCAUSE_ARGS: ${{ inputs.args }}
        MTCAUSE_BINARY: ${{ inputs.binary }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
