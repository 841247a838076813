# Twelve wells of logged intervals: Cao 2018, doi:10.6084/m9.figshare.6667646.v1.
# Put the CSV files, one for each well, in data/cao2018.
store: ../out/cao2018
inputs:
  - path: ../data/cao2018
    field: cao2018
    label: Lith_Section
curves: [GR, RHOB, DT, RDEEP, RSHAL, CALI, SP]
