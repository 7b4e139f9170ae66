# `make real DATA=DIR` runs this. Each study is a DVC project of its own in studies/, which decides
# what to rerun. The results in reports/real_data/ are not declared as outputs: if they were, a plain
# `dvc repro` would come here for them, and need the data.

stages:
  study:
    foreach: ${studies}
    do:
      desc: The whole pipeline on one public data set
      wdir: ../..
      cmd: python -m ennui.stage real_data ${key}
      always_changed: true
