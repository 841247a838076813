# The FORCE 2020 wells: Bormann, Aursand, Dilib, Dischington and Manral, doi:10.5281/zenodo.4351156.
# Put the LAS files from that record in data/force2020/las, or run with --set inputs.0.path=FOLDER.
store: ../out/force2020
inputs:
  - path: ../data/force2020/las
    field: north-sea
    label: FORCE_2020_LITHOFACIES_LITHOLOGY
curves: [GR, RHOB, NPHI, DT, RDEEP, RMED, CALI]
lithology:
  rename:
    30000: Sandstone
    65030: Sandstone/shale
    65000: Shale
    80000: Marl
    74000: Dolomite
    70000: Limestone
    70032: Chalk
    88000: Halite
    86000: Anhydrite
    99000: Tuff
    90000: Coal
    93000: Basement
  # For the answer of least expected cost under the contest's matrix:
  # penalty: ../data/force2020/penalty.csv
features:
  coordinates: [x_loc, y_loc]
