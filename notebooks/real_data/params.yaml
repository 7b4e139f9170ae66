# Each study's `params` are its changes to the params.yaml at the root. Paths are under DATA.

studies:
  studentlife:
    title: StudentLife, stress
    params:
      subject: stress
      credit: StudentLife (Wang et al. 2014), as a daily table by Dan Adler
      threshold: 2.5
      data:
        path: studentlife/daily.csv
        person: study_id
        rating: ema_Stress_level
        time: day
        drop: [ema_*]
        scale: [1, 5]

  extrasensory_bored:
    title: ExtraSensory, bored
    params:
      subject: boredom
      credit: &credit >-
        a subset of ExtraSensory (Vaizman, Ellis and Lanckriet 2017), doi:10.1109/MPRV.2017.3971131
      threshold: 0.5
      data: {reader: extrasensory, path: extrasensory, rating: BORED, scale: [0, 1]}
      # The table is twenty times the size of the thesis's.
      profiles: &smaller
        standard:
          search: {population: 4, generations: 2, distinct: 8}
          quadratic_rows: 1500

  extrasensory_tired:
    title: ExtraSensory, tired
    params:
      subject: tiredness
      credit: *credit
      threshold: 0.5
      data: {reader: extrasensory, path: extrasensory, rating: TIRED, scale: [0, 1]}
      profiles: *smaller
