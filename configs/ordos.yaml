# The Daniudui and Hangjinqi gas fields: the supplement to Xie et al. 2018,
# doi:10.1016/j.petrol.2017.10.028. Save that workbook as data/ordos/dgf-hgf.xlsx.
store: ../out/ordos
inputs:
  - path: ../data/ordos/dgf-hgf.xlsx
    sheet: DGF data
    field: DGF
    label: Type
    units: &units {AC: us/m, CNL: "%", CAL: cm}
  - path: ../data/ordos/dgf-hgf.xlsx
    sheet: HGF data
    field: HGF
    label: Type
    units: *units
curves: [GR, RHOB, NPHI, DT, RDEEP, RSHAL, CALI]
lithology:
  groups: {SS: [FS, MS, CS, PS]}
report:
  colors:
    PS: "#e07b28"  # pebbly sandstone
    CS: "#f2b705"  # coarse sandstone
    MS: "#ffe135"  # medium sandstone
    FS: "#fff3a0"  # fine sandstone
    S: "#c4a478"   # siltstone
    M: "#a9abb8"   # mudstone
    C: "#111111"   # coal
    CR: "#4a90d9"  # carbonate rock
