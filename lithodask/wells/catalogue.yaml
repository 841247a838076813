# Names match whatever their case, spaces and punctuation. Earlier names are preferred.
# Patterns are regular expressions, and ignore case.

# Per quantity: each unit's factor to the first one, then its other spellings.
units:
  depth:
    m: [1, meter, meters, metre, metres, mtr, mtrs, mt, mcd, in meters, in metres, metro, metros, 米, м, метр, метер]
    ft: [0.3048, f, feet, foot, "'", in feet, fbgl, pies, pés, 英尺, фут]
    ftUS: [0.3048006096012192, usft]
    0.1in: [0.00254, .1in]
    in: [0.0254, inch, inches]
    dm: [0.1]
    cm: [0.01]
    mm: [0.001]
    km: [1000]
  gamma:
    gAPI: [1, API, API-GR, GR-API, APIU, API units, AAPI]
  density:
    g/cm3: [1, g/cc, g/c3, gm/cc, gr/cc, gm/cm3, gr/cm3, gm/c3, g/cm, g/c, gcc, gmcc, gcm3, g/ml, t/m3, kg/l, sg, г/см3]
    kg/m3: [0.001, k/m3, k/m, kgm3, kg/m]
    lb/ft3: [0.016018463]
  porosity:
    v/v: [1, m3/m3, ft3/ft3, cf/cf, cfcf, vol/vol, vv, dec, decp, decimal, frac, fraction, fract, v/v decimal, 小数]
    "%": [0.01, pu, lpu, spu, dpu, pct, perc, percnt, percent, prct, porosity units]
  slowness:
    us/ft: [1, us/f, usec/ft, usec/f, usft, uspf, usf, us/foot, microsec/ft, usec/foot, us/pie, us/pé]
    us/m: [0.3048, usec/m, usm, uspm, microsec/m, us/м, мкс/м]
  resistivity:
    ohm.m: [1, ohm/m, ohm, ohms, ohm.m2/m, ohm-meter, ohm-metre, Ω.m, omm, омм]
  diameter:
    in: [1, inch, inches, ins, '"']
    cm: [0.3937007874015748]
    mm: [0.03937007874015748]
    m: [39.37007874015748]
    ft: [12]
  photoelectric:
    b/e: [1, b/el, b/elec, barn, barns, barn/e, barns/e, barns/electron, be]
  potential:
    mV: [1, mvolt, mvolts, millivolt, millivolts]
    V: [1000, volt, volts]

time_units: [s, sec, secs, second, seconds, ms, msec, 0.5ms, us, min, h, hr, hour, hours, d, day, days]
# A curve in one of these measures something else, whatever its name.
other_units: [cps, cpm, c/s, c/min, counts, count, cnts, 1/s, Hz, nAPI, mmho, mmho/m, mmhos, mmo/m, mS/m, S/m, m/s, ft/s, km/s, ppm, deg, degC, degF]
no_units: ["", none, unitless, unknown, unkn, undefined, n/a, "null", euc, "?", "''", "/", MD]

# What speaks for the unit of a depth that states none.
depth_clues:
  metric_steps: [0.1524, 0.0762, 0.3048, 0.0254, 0.0508, 0.125]
  feet_steps: [0.5, 0.25, 1, 2]
  deepest_in_metres: 10000
  rare_in_metres: 7000
  # Each kind counts once.
  us_units: [[us/ft], [in], [degF], [lb, lbs, lbf, klb, klbf], [lb/gal, lb/g, ppg], [ft/h, ft/hr, f/hr, ft/min, ft/s], [ft3, ft3/ft3, cfcf], [psi]]
  # A well in the United States counts as one more kind.
  us_items: {ctry: '^(us|u\.s\.|usa|u\.s\.a|united states)\b', api: '^\d\d\W?\d{3}\W?\d{5}', apin: '^\d\d\W?\d{3}\W?\d{5}'}
  metric_units: [us/m, kg/m3, cm, mm, degC, m/h, m/hr, m/min, m/s, kPa]
  # Header items that are in the unit of the depths.
  header_items: [depth unit, depth units, DUNIT, DUNI, STRT, STOP, STEP, TD, TDD, TDL, BLI, TLI, EKB, EDF, EGL, EREF, EPD, APD, KB, DF, GL, ELEV, CSGD, CSGL, CBD, CBL]

# The headings of columns that are no curves. `well`, `field`, `uwi` and `api` name header items too.
columns:
  depth: [DEPT, DEPTH, MD, Depth MD, measured depth, MD depth, TDEP, DEP, DPTH, DMEA, DEPTMEAS, AHD, along hole depth, log depth, sample depth, hole depth, core depth, corrected depth, drilled depth, driller depth, drillers depth, logger depth, depth sed, pick depth, marker depth, WGPT_DPTH, SCPT_DPTH, mbsf, mbrf, mbgl, mcd, profundidad, profundidade, prof, profundidad medida, profundidade medida, profondeur, profondità, Tiefe, Teufe, diepte, dybde, dyp, kedalaman, głębokość, 深度, 井深, 测深, 斜深, 测量深度, глубина, глубина по стволу, глуб]
  tvd: [TVD, true vertical depth, vertical depth, total vertical depth, depth TVD, TVD depth, DVER, DEPTVERT, top TVD, TVD top, profundidad vertical, profundidade vertical, 垂深, 垂直深度, вертикальная глубина]
  tvdss: [TVDSS, SSTVD, TVDMSL, TVD subsea, subsea depth, subsea, true vertical depth subsea, depth TVDSS, top TVDSS, cota, 海拔, абсолютная отметка, абсолютная глубина]
  top: [top depth, depth top, top MD, MD top, depth from, from depth, start depth, top, from, start, upper depth, interval top, MD from, from MD, GEOL_TOP, DETL_TOP, depth 1, lsuTopDepth, tope, techo, cima, desde, de, topo, profundidad inicial, profundidade inicial, profundidad tope, profundidade topo, toit, von, 顶深, 顶界深度, 顶部深度, 起始深度, 顶界, 顶, 起始井深, кровля, глубина кровли, от, верх]
  base: [base depth, bot depth, bottom depth, depth base, depth bottom, depth bot, base MD, bottom MD, MD base, MD bottom, depth to, to depth, stop depth, end depth, base, bottom, bot, btm, to, stop, end, lower depth, interval base, interval bottom, MD to, to MD, GEOL_BASE, DETL_BASE, depth 2, lsuBottomDepth, hasta, fondo, piso, muro, até, profundidad final, profundidade final, profundidad base, profundidade base, mur, bis, à, 底深, 底界深度, 底部深度, 终止深度, 底界, 底, 终止井深, 结束深度, подошва, глубина подошвы, до, низ]
  well: [well, well name, wellbore, wellbore name, borehole, borehole name, borehole ID, well ID, well identifier, well code, well no, well number, hole ID, BHID, WN, 井名, 井号, скважина, wellbore ID, wlbName, wlbWellboreName, borehole no, borehole number, BH ID, hole name, hole no, hole number, drillhole, drillhole ID, drillhole name, DHID, LOCA_ID, boring, boring ID, boring no, bore ID, bore name, well nm, well num, 井, sondeo ID, pozo, nombre pozo, nombre del pozo, sondeo, poço, poco, nome do poço, furo, sondagem, puits, forage, sondage, pozzo, Bohrung, brønn, sumur, 钻孔, 孔号, 钻孔编号, скв, номер скважины, № скв, № скважины, имя скважины]
  # A well in a table, but the hole's size in a header. Holes A and B are those of a `site`.
  hole: [hole, bore, BH]
  site: [site]
  field: [field, FLD, field name, campo, yacimiento, 油田, 气田, месторождение]
  uwi: [UWI, unique well ID, unique well identifier]
  api: [API, APIN, API number, API no, API well number, API10, API12, API14]
  label: [lithology, lith, litho, lithofacies, facies, Lith Section, rock type, rock, lithology name, principal lithology, principal lithology name, lithology principal name, main lithology, primary lithology, lith code, lithology code, lith1, rock code, rock name, litología, litologia, lithologie, fácies, roca, rocha, tipo de roca, tipo de rocha, 岩性, 岩相, 岩性名称, 岩性定名, 岩石名称, литология, литотип, порода, фация, label, class, type, geology, soil type, GEOL_DESC, GEOL_LEG, lithology description, description, 岩性描述]
  formation: [formation, form, fm, formation name, top name, surface, surface name, horizon, horizon name, marker, marker name, pick, pick name, zone, zone name, formation top, formation tops, well top, strat unit, stratigraphic unit, stratigraphy, lsuName, GEOL_GEOL, GEOL_FORM, formación, formacion, formação, formacao, unidad, unidade, 层位, 地层, 层名, 分层, 地层名称, свита, пласт, горизонт, unit name, unit, member, name]
  formation_group: [formation group, group, group name, grupo, 群, серия]
  formation_level: [level, lsuLevel, rank, strat level, stratigraphic level, hierarchy, unit type, nivel, nível]
  core: [core, core no, core number, core ID, core name, core run, core run no, run, run no, run number, testigo, testemunho, 筒次, 取心筒次, керн]
  time: [time, ETIM, TIM, date, date time, timestamp, TWT, OWT, elapsed time]

# A top's or a base's name may have one of these before or after it, as in `Prof. Topo`.
depth_words: [depth, MD, prof, profundidad, profundidade, profondeur, Tiefe, глубина, 深度]

# The columns and header items that say where a well is. `height` is above sea level, in a survey.
positions:
  x: [X, x_loc, well x, X coord, X coordinate, coord X, XWELL, surface X, wellhead X, head X, surface easting, easting, east, UTM X, X UTM, UTM E, UTM easting, EW UTM, wlbEwUtm, LOCA_NATE, este, coordenada X, Rechtswert, X坐标, 东坐标]
  y: [Y, y_loc, well y, Y coord, Y coordinate, coord Y, YWELL, surface Y, wellhead Y, head Y, surface northing, northing, north, UTM Y, Y UTM, UTM N, UTM northing, NS UTM, wlbNsUtm, LOCA_NATN, norte, coordenada Y, Hochwert, Y坐标, 北坐标]
  longitude: [longitude, LONG, LON, LNG, LONGI, SLON, SLONG, surface longitude, surface long, surface lon, surf long, surf lon, wellhead longitude, long DD, lon DD, longitude DD, long deg, longitude WGS84, EW decimal degrees, wlbEwDecDeg, LOCA_LON, longitud, 经度, долгота]
  latitude: [latitude, LATI, LAT, SLAT, surface latitude, surface lat, surf lat, wellhead latitude, lat DD, latitude DD, lat deg, latitude WGS84, NS decimal degrees, wlbNsDecDeg, LOCA_LAT, latitud, 纬度, широта]
  elevation: [EREF, datum elevation, reference elevation, well datum value, well datum, KB elevation, elevation KB, KB elev, elev KB, EKB, KB, RKB, KBE, RKB elevation, kelly bushing, kelly bushing elevation, wlbKellyBushElevation, RT elevation, RTE, rotary table elevation, DF elevation, EDF, DF, DFE, datum, elevation, ELEV, ELZ, collar elevation, collar RL, RL, LOCA_GL, elevación, elevação, mesa rotativa, 补心海拔, альтитуда]
  inclination: [inclination, INC, INCL, INCLI, DEVI, DEV, deviation, drift, hole deviation, hole angle, angle, INCL angle, SDEV, inclinación, inclinação, 井斜, 井斜角, зенитный угол, зенит]
  azimuth: [azimuth, AZI, AZIM, AZ, AZM, HAZI, AZIM_GN, AZI GN, grid azimuth, azimuth grid, AZIM_TN, AZI TN, true azimuth, azimuth true, hole azimuth, direction, bearing, azimut, azimute, 方位, 方位角, азимут]
  height: [Z, z_loc, elevation, ELEV]

# The parameters that are of the well rather than of a logging run, and so are kept with its header.
well_items: [WELL, FLD, UWI, API, APIN, COMP, LOC, FL, FL1, FL2, CTRY, NATI, STAT, PROV, CNTY, COUN, SECT, TOWN, RANG, LATI, LONG, LAT, LON, X, Y, XCOORD, YCOORD, GDAT, HZCS, UTM, PDAT, EPD, LMF, DMF, APD, EREF, EKB, EDF, EGL, KB, DF, GL, ELEV, ELZ, WD, TDD, TDL]

# Any of these may follow the name of a depth, top or base, as in `Depth CSF-A` and `MDRT`,
# or a unit of depth, as in `mRKB`.
datums: [CSF-A, CSF, CSF-B, CCSF, WSF, WMSF, WRF, LSF, LRF, DSF, DRF, mbsf, RT, RKB, KB, DF, BRT, BDF, GL, BGL, BGS, BLS, BSF, BRF, BKB, BML, MD, MDRT, MDKB, MDRKB, MDBRT, AH, logger, driller, below seafloor, below seabed, below rig floor, below rotary table, below KB, below ground, below ground level, below ground surface, below land surface, below surface]

words:
  # In the description or unit of a depth.
  tvdss: 'tvd.?ss|ss.?tvd|tvd.?msl|sub.?sea'
  tvd: 'tvd|vertical'
  measured: 'md|measured'
  # In the names of `features.coordinates`.
  longitude: 'lon|lng|^\W*(wlb)?ew.*deg|经度|долгота'
  latitude: 'lat|^\W*(wlb)?ns.*deg|纬度|широта'
  # In what a header says the depths are measured from, by the item that has its elevation.
  ekb: '\br?k\W?b\b|kelly'
  edf: '\bd\W?f\b|\br\W?t\b|floor|rotary'
  egl: '\bg\W?l\b|ground'
  # In a heading or a line of text that may say which well rows are of.
  well: 'well|borehole|drill.?hole|\bhole\b|pozo|po[cç]o\b|井|скв'
  # In the name of a top.
  group: '\b(gp|grp|group|supergroup|subgroup|grupo|groupe|gruppen?|basement|серия)\b|\bgr\.|群$'
  formation: '\b(fm|formation|formaci[oó]n|forma[cç][aã]o|свита)\b|组$'
  member: '\b(mbr?|member|miembro|membro|bed|пачка)\b|段$'
  # In the description of a curve that measures the mud, whatever its name.
  mud: '(resistivity|res|density|weight)\W+(of\W+)?(the\W+)?(mud|filtrate|water|fluid)\b(?!\W+corr)|\b(mud|filtrate|mud.?cake|water|fluid)\W+(sample|resist|res\b|dens|weight)|泥浆|钻井液'
  # A column that is described so is never taken, or suggested, for its description.
  derived: 'quality|flag|error|uncert|std|deviation|\bratio\b|count|synth|predict|matrix (dens|transit|slow)|apparent (matrix|water)|grain|core\b|circulating|time (after|since)|volume|saturation|temperature|velocity|tension|stand.?off|rugosity'

# GR_EDIT, MWD_GR, RHOB_ADN and RHOB:2 are GR and RHOB, after every plain name.
affixes: [edit, edited, ed, edt, despiked, corr, cor, corrected, final, merged, spliced, raw, log, comp, composite, main, ds, ec, bc, avg, hr, filt, unc, inv, mh, fast, slow, rt, rm, mem, wl, lwd, mwd, lfp, ARC, ADN, CDN, CDR, RAB, GVR, IMP, ECO, DH, EDTC, STGC, HNGS, HRLT, HLDS, HLDT, SLDT, TLD, PEX, AIT, APS, DSI, PPC, FMI, MCG, MPD, MDN, MAI, ALD, CTN, EWR, ADR, DGR]

# Curves of other kinds. None is ever suggested for a missing curve.
other_curves: '(rop|wob|rpm|tens|temp|mud|mw|ecd|rm|rmf|rmc|rw|vsh|vcl|sw|so|sxo|bvw|phi[etds]|[ds]phi|dph|[ds]por|perm|azi|inc|devi|tvd|dcal|pota|thor|uran|cgr|[xyz]$|[xyz]loc|lat|lon|east|north|index|unnamed).*'

# aliases: its names. families: patterns of more names, tried after them, in order.
# with_unit: names that other things have too, and so count only beside a unit of this curve.
# borrows: names taken last, and only if no other curve of the job has taken them.
# also_mud: names that the mud's resistivity has too.
# described, not_described: a column of another name is this curve if its description has the first
#   pattern and not the second, and its unit fits.
# possible: readings outside it become null.
# typical: a well's median, which settles a missing unit among `guesses`.
# rare: a wider range, for which the well's other curves must speak.
# believed: medians for which a stated unit stands (default: typical).
# mistakes: factors that undo a conversion that was made twice.
# rock: a median in this range means rock in which the other logs have these medians. The first of
#   them counts double.
# near: a curve whose median is about the same, and the range of the ratio.
# goes_with: a unit of another curve that speaks for a unit of this one.
# faintest: in any rock, a tenth of its readings are further from zero than this.
# zero_fill: a stretch of zeros stands for no reading.
# scales: the matrices that it may be scaled for, the stored one first; each with a pattern for its
#   names, one for descriptions, units and the header's items, and readings beside their stored values.
curves:
  GR:
    quantity: gamma
    aliases: [GR, GRC, ECGR, GR_EDTC, HGR, EHGR, SGR, HSGR, GRGC, GRD, GRS, GRR, GSGR, IDGR, GRTO, GAMMA, gamma ray, GAM, GAMM, GAMN, NGR, 自然伽马, 自然伽玛, 伽马, ГК, GRMA, GRAM, GRAX, GRCX, GRCM, GRAFM, GRCFM, DGRC, DGRCC, SGRC, GRDE, GRSG, GRSL, GRN, GRT, GRP, GRZ, CNGR, HAGRT, GRRT, GKUT, PCGRC, GRBC, GRCO, GRIP, GRM1, natural gamma, natural gamma ray, total gamma, rayos gamma, raios gama]
    families: ['gr[1-9]']
    described: 'gamma|\bgr\b|rayos|伽[马玛]'
    not_described: 'uranium|thorium|potassium|computed|\bk.?th?\b|minus|\b(up|down|left|right|top|bottom)\b|quadrant|sector|gamma.gamma|neutron.gamma'
    possible: [0, 9000]
    typical: [3, 300]
    zero_fill: true
  RHOB:
    quantity: density
    aliases: [RHOB, RHOZ, DEN, ZDEN, ZDNC, DENS, RHO8, ROBB, BDCM, DLDN, DENB, density, bulk density, 密度, 补偿密度, RHOM, HROM, HRHO, HRHOB, RHOI, RHON, NRHB, IDRO, HDEN, SBD2, SBDC, ALCDLC, ALCDL, BDCFM, BDCX, ABDC, ABDCM, ZDENQH, DENC, CDL, FDC, LDEN, RHOBC, densidad, densidade, ГГКП, плотность]
    families: ['rho[bz][1-9]']
    with_unit: [RHO, RHOC, NRHO]
    described: 'dens|密度'
    not_described: 'correction|corr\b|delta|drho|poros|phi|short|long|near|\bfar\b|\b(up|left|right|top)\b|sector|matrix'
    guesses: [g/cm3, kg/m3]
    possible: [0.5, 6]
    typical: [1.1, 3.3]
  DRHO:
    quantity: density
    aliases: [DRHO, HDRA, ZCOR, DCOR, DLDC, DRH, density correction, HDRH, DRHB, IDDR, DRHM, DRHFM, SCO2, ALDCLC, delta rho]
    described: 'dens.*corr(ection|\b)|delta.?rho'
    possible: [-3, 3]
    typical: [-0.3, 0.3]
    believed: [-1, 1]
    formation_log: false
  NPHI:
    quantity: porosity
    aliases: [NPHI_LIM, NPHI_LS, NPHL, NPLS, NPRL, CNLS, NCNPL, TNPH_LIM, NPOR_LIM, NPHI, TNPH, NPOR, CNL, CNC, CNCF, CN, HTNP, APLC, NEU, PHIN, CNPOR, SNP, neutron, neutron porosity, 中子, 补偿中子, NPHI_SAN, NPHS, NPSS, NPRS, NPHI_DOL, NPHD, HNPO, HNPHI, ENPH, BPHI, TNPL, TNPS, TNPD, NPRD, APSC, APDC, FPLC, FPSC, CNCSS, CNSS, CNCLS, CNCQH, NPLFM, NPCKLFM, NPCKSFM, NPLM, NPSM, NPCLM, NPSFM, NPLX, NPSX, NUCL, NLIM, NSAN, NDOL, CNPL, CNDOL, SNPL, PHINLS, PHINSS, NPHC, neutrón, neutrão, porosidad neutrón, ННК]
    families: ['(nphi|tnph|npor|htnp|hnpo|cnc|cnl|neu)(lime?(stone)?|lst?|sand?(stone)?|sst?|dolo?(mite)?|[1-9])']
    with_unit: [NEUT, NPL, NPS, NPD, CNS]
    described: 'neu(tr[oó]n|t?\b).*(por|phi)|(por|phi).*neutr[oó]n|^\W*(\w+ )?neutron\W*$|中子'
    not_described: 'dens|cross.?plot|correction|average|effective|total'
    guesses: [v/v, "%"]
    mistakes: {divided by 100 twice: 100}
    possible: [-0.15, 1.2]
    typical: [0.01, 0.8]
    faintest: 0.001
    zero_fill: true
    rock:
      - {median: [-0.05, 0.01], DT: [30, 75], RHOB: [2.55, 6], GR: [0, 50]}
      - {median: [0.3, 1.2], RHOB: [0.5, 2.67], DT: [58, 400]}
    scales:
      limestone: {names: '.*(lim|lime|limestone|ls|lst)|nphl|nprl|(c|s)?npl|ncnpl|tnpl|[af]plc|np(c|ck)?lf?m', words: '\blim(e|estone)?\b|\blst?\b|\blpu\b|calcite|caliza|^0(\.0*)?$|^2\.?710*$'}
      sandstone:
        names: '.*(san|sand|sandstone|ss|sst)|nphs|nprs|nps|tnps|[af]psc|np(c|ck)?sf?m'
        words: '\bsan(d|dstone)?\b|\bsst?\b|\bspu\b|quartz|arenisca|^1(\.0*)?$|^2\.?650*$'
        points: [[0, -0.02], [0.025, 0], [0.09, 0.05], [0.14, 0.1], [0.245, 0.2], [0.345, 0.3]]
      dolomite:
        names: '.*(dol|dolo|dolomite)|nphd|nprd|npd|tnpd|apdc'
        words: '\bdol(o|omite|omita)?\b|\bdpu\b|^2(\.0*)?$|^2\.?870*$'
        points: [[0, 0.02], [0.04, 0.095], [0.09, 0.15], [0.14, 0.195], [0.2, 0.25], [0.3, 0.34]]
    scale_items: [MATR, NMAT, matrix, neutron matrix]
  DT:
    quantity: slowness
    aliases: [DT, DTC, DTCO, AC, DTP, DT4P, DT24, DT35, DTLN, DTL, ACTC, sonic, 声波, 声波时差, DELT, DTLF, DTBC, DTCOMP, DTCM, DTCQI, DT24QI, DTPQI, DTCFM, DTRC, DTPM, DTMN, DTCR, DTCT, DTRP, DTTP, DTHM, DT34, DT46, DT57, BATC, MDT, delta T, sónico, sônico, АК]
    families: ['mc[1-6]f', 'dtco?[1-9]']
    with_unit: [DTR, DTT]
    described: 'sonic|slowness|tr[aá]nsit|travel.?time|p.wave|delta.?t|compress|acoustic|\bdt\b|声波'
    not_described: 'shear|stoneley|dipole|flexural|s.wave|fluid|\bmud\b|matrix|casing|integrated'
    guesses: [us/ft, us/m]
    mistakes: {converted to us/ft twice: 3.280839895013123, converted to us/m twice: 0.09290304}
    possible: [30, 400]
    typical: [42, 190]
    rare: [42, 210]
    believed: [37, 200]
    rock:
      - {median: [37, 61], RHOB: [2.45, 6], NPHI: [-0.15, 0.22], RDEEP: [1.5, 1000000]}
      - {median: [120, 210], RHOB: [0.5, 2.55], NPHI: [0.1, 1.2]}
  DTS:
    quantity: slowness
    aliases: [DTS, DTSM, DT4S, DTSH, ACS, shear sonic, 横波时差, DTRS, DTTS, DTSD, DTSQI, DTSX, DTSY, DTSFM, DTFS, BATS]
    described: 'shear|s.wave|横波'
    not_described: 'stoneley'
    guesses: [us/ft, us/m]
    goes_with: {DT: {us/ft: us/ft, us/m: us/m}}
    near: {DT: [1.35, 4.3]}
    possible: [50, 1500]
    typical: [70, 500]
    believed: [65, 800]
  RDEEP:
    quantity: resistivity
    aliases: [RDEEP, RDEP, RD, RESD, ILD, LLD, RILD, RLLD, HLLD, RLA5, AT90, AHT90, AF90, AO90, RT90, M2R9, HDRS, IDPH, IDID, DDLL, RT, RT_HRLT, deep resistivity, 深侧向, 深感应, 深电阻率, HILD, IDER, HRID, LLDC, DRES, IDVR, HRLD, RLA4, RIPD, RTAO, RTAT, RTAF, SEDP, EWXP, RING, RES_RING, RES_BD, MLR4C, MLR4, resistivity deep, res deep, deep res, resistividad profunda, resistividade profunda, БК]
    # Array induction at 90 in and more, then at 60 in; then phase and attenuation at long spacings.
    families: ['a[hsi]?[tfoe](90?|120?|rt)|m[0-4]r[9x]|r[tfo]90|r85[otf]|hd[0-9]?9', 'a[hsi]?[tfoe]60?|m[0-4]r6|r[tfo]60|r60[otf]', 'p40[hlb]|rpce?[hl][mx]?|r39[pa]c?|a?r[hml]48pc?|rp(d|hd)', 'p34[hlb]|a?r[hml]32pc?', 'a(40|34)[hlb]|race?[hl][mx]?|rad']
    with_unit: [ATR]
    described: '(deep|true|formation|profund)\b.*(res|induc|laterolog)|(res|induc|laterolog).*(deep|profund)|deepres|\b(60|85|90|120)\W*in|\ba[69]0\b|^(?=.*(phase|atten)).*\b(34|40|48)\W*in|深'
    not_described: 'conduct|shallow|medium|invaded|flushed'
    possible: [0.0001, 1000000]
    typical: [0.05, 100000]
  RMED:
    quantity: resistivity
    aliases: [RMED, RESM, ILM, RILM, RLA3, AT30, AHT30, AF30, AO30, RT30, M2R3, HMRS, IMPH, IDIM, medium resistivity, 中感应, HILM, IMER, MRES, IMVR, RIPM, SEMP, RES_BM, MLR3C, MLR3, resistivity medium, res med, resistividad media, resistividade média]
    families: ['a[hsi]?[tfoe]30?|m[0-4]r3|r[tfo]30|r[34]0[otf]', 'p(28|22)[hlb]|rpce?s[hl][mx]?|r27[pa]c?|a?r[hml]16pc?', 'a(28|22)[hlb]|race?s[hl][mx]?']
    with_unit: [PSR]
    borrows: [LLS, RLLS, HLLS, RS, 浅侧向]
    also_mud: [RS]
    described: '\bmed(ium|ia)?\b|medres|\b(22|28|30|40)\W*in|\ba30\b'
    not_described: 'conduct|deep|shallow|^(?=.*(phase|atten)).*\b40\W*in'
    possible: [0.0001, 1000000]
    typical: [0.05, 100000]
  RSHAL:
    quantity: resistivity
    aliases: [RSHAL, RSHA, RESS, LLS, RLLS, HLLS, RS, SFLU, SFL, SFLA, RLA2, AT10, AHT10, AF10, AO10, RT10, M2R1, LL8, RLL3, LL3, IDL3, SGRD, DSLL, SN, shallow resistivity, 浅侧向, 八侧向, 浅电阻率, HRLS, HSFL, LLSC, SRES, RES_SHAL, SN16, SEXP, RSFL, DFL, HDFL, FEFE, RFOC, SESP, RLA1, RES_BS, MLR2C, MLR2, MLR1C, MLR1, resistivity shallow, resistividad somera]
    families: ['a[hsi]?[tfoe][12]0?|m[0-4]r[12]|r[tfo][12]0|r20[otf]', 'p(16|10)[hlb]|r(15|09)[pa]c?', 'a(16|10)[hlb]']
    also_mud: [RS]
    described: 'shallow|spherically|short (normal|guard)|\b(10|16|20)\W*in|\ba[12]0\b'
    not_described: 'conduct|deep|micro'
    possible: [0.0001, 1000000]
    typical: [0.05, 100000]
  RXO:
    quantity: resistivity
    aliases: [RXO, RXOZ, RXO8, MSFL, MCFL, MLL, RMLL, RMIC, RXO_HRLT, 微球, RXOI, RX0, RMSL, MRRS]
    families: ['a[hs]?[tfo]rx']
    described: 'flushed|invaded|micro.?(spher|latero|cylind|res)'
    not_described: 'conduct'
    possible: [0.0001, 1000000]
    typical: [0.05, 100000]
  CALI:
    quantity: diameter
    aliases: [CALI, CAL, HCAL, CALS, CALX, CAL1, C13, CLDC, DLCL, CALY, CAL2, caliper, calliper, 井径, HDAR, DCAV, UCAV, LCAL, CALD, CADE, C24, HD1, HD2, HORD, ADIA, HDIA, CLXC, CLYC, CALM, CALN, ACAL, CALCM, CALCFM, APPC, HSI, hole diameter, borehole diameter, cáliper, calibre, ДС]
    families: ['cali?[1-9]']
    with_unit: [C1, C2, HD]
    described: 'call?iper|(hole|bore).*(diam|size)|井径'
    not_described: 'differential|radius|\bbit\b|casing|nominal|cake|minus'
    guesses: [in, cm, mm]
    near: {BS: [0.75, 1.85]}
    goes_with: {DT: {us/ft: in}}
    possible: [1, 60]
    typical: [5.5, 20]
    rare: [5.5, 30]
    believed: [1.5, 40]
    formation_log: false
  BS:
    quantity: diameter
    aliases: [BS, BIT, BITS, bit size, 钻头直径]
    described: '\bbit\b.*(size|diam)'
    guesses: [in, cm, mm]
    near: {CALI: [0.54, 1.33]}
    goes_with: {DT: {us/ft: in}}
    possible: [1, 60]
    typical: [5.5, 20]
    rare: [5.5, 36]
    believed: [1.5, 42]
    formation_log: false
  PEF:
    quantity: photoelectric
    aliases: [PEF, PE, PEFZ, PEF8, PDPE, DLPE, photoelectric factor, 光电吸收截面指数, PEFL, PEFI, HPEF, PEB, IDPE, SNPE, ALPELC, DPEM, DPEFM]
    described: 'photo.?el|\bpef?\b'
    not_described: 'volumetric|correction'
    possible: [0, 500]
    typical: [1, 15]
    zero_fill: true
  SP:
    quantity: potential
    aliases: [SP, SPC, SPBL, IDSP, spontaneous potential, 自然电位, ПС, SPCG, SPDH, SPBD, AHSC, self potential, potencial espontáneo]
    described: '(spontaneous|self).?pot|\bsp\b'
    possible: [-990, 990]
    typical: [-500, 500]
