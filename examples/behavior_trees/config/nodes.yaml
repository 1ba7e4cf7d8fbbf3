monitor:
  performers:
    - {name: trees}
