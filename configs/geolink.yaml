# 129 North Sea wells with logs and labels by GEOLINK, released through github.com/bolgebrygg/MalenoV,
# and tops by the Norwegian Petroleum Directorate; NLOD 2.0.
# Put one Parquet file for each well in data/geolink/wells, and the tops in data/geolink/tops.csv,
# or run with --set inputs.0.path=FOLDER --set tops.0.path=FILE.
store: ../out/geolink
inputs:
  # The files state no units; each well's other curves, and the other wells, settle them.
  - path: ../data/geolink/wells
    field: north-sea
    label: lithology
tops:
  - path: ../data/geolink/tops.csv
curves: [GR, RHOB, NPHI, DT, RDEEP, RMED, CALI]
features:
  coordinates: [x, y]
