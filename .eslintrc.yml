root: true
extends: eslint:recommended
parserOptions: {ecmaVersion: 2018}
env: {es6: true, browser: true}
rules:
  curly: error
  eqeqeq: error
  indent: [error, 4]
  max-len: [error, 100]
  no-eval: error
  no-shadow: error
  no-var: error
  prefer-const: error
  quotes: [error, double, {avoidEscape: true}]
  semi: error
  # Users' text must stay text.
  no-restricted-properties:
    - error
    - {property: innerHTML}
    - {property: outerHTML}
    - {property: insertAdjacentHTML}
overrides:
  - files: [tests/browser/*.js]
    env: {node: true}
