# Names match whatever their case, spaces and punctuation. Earlier names are preferred.

# Per quantity: each unit's factor to the first one, then its other spellings.
units:
  depth:
    m: [1, meter, meters, metre, metres, mtr, mtrs, mt, mMD, mKB, mRKB, mRT, mBRT, mTVD, 米, м, метр, метер]
    ft: [0.3048, f, feet, foot, "'", ftMD, ftKB, ftRKB, ftTVD, 英尺]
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
    us/ft: [1, us/f, usec/ft, usec/f, usft, uspf, usf, us/foot, microsec/ft]
    us/m: [0.3048, usec/m, usm, uspm, microsec/m, us/м, мкс/м]
  resistivity:
    ohm.m: [1, ohm/m, ohm, ohms, ohm.m2/m, ohm-meter, ohm-metre, Ω.m, omm, омм]
  diameter:
    in: [1, inch, inches, ins, '"']
    cm: [0.3937007874015748]
    mm: [0.03937007874015748]
    m: [39.37007874015748]
  photoelectric:
    b/e: [1, b/el, b/elec, barn, barns, barn/e, barns/e, barns/electron, be]
  potential:
    mV: [1, mvolt, mvolts, millivolt, millivolts]
    V: [1000, volt, volts]

time_units: [s, sec, secs, second, seconds, ms, msec, 0.5ms, us, min, h, hr, hour, hours, d, day, days]
# A curve in one of these measures something else, whatever its name.
other_units: [cps, cpm, c/s, c/min, counts, count, cnts, 1/s, Hz, uR/h, mR/h, nAPI, mmho, mmho/m, mmhos, mmo/m, mS/m, S/m, m/s, ft/s, km/s, ppm, deg, degC, degF]
no_units: ["", none, unitless, unknown, unkn, undefined, n/a, "null", euc, "?", "''", "/", MD]

columns:
  depth: [DEPT, DEPTH, MD, Depth MD, measured depth, TDEP, DEP, DPTH, 深度, 井深, 测深, глубина, TVD]
  top: [top, top depth, depth top, from, depth from, from depth, start, start depth, top MD, MD top, 顶深, 顶界深度, 顶部深度, 起始深度]
  base: [base, bottom, bot, base depth, bot depth, bottom depth, depth base, depth bottom, to, depth to, to depth, stop, end, stop depth, end depth, base MD, bottom MD, 底深, 底界深度, 底部深度, 终止深度]
  well: [well, well name, wellbore, wellbore name, borehole, borehole name, borehole ID, well ID, well identifier, well code, well no, well number, hole ID, BHID, WN, 井名, 井号, скважина]
  field: [field, FLD, field name, 油田, 气田]
  uwi: [UWI, unique well ID, unique well identifier]
  api: [API, APIN, API number, API no, API well number, API10, API12, API14]
  label: [lithology, lith, litho, lithofacies, facies, Lith Section, rock type, rock, label, class, type, 岩性, 岩相]
  formation: [formation, form, fm, formation name, top name, surface, horizon, marker, pick, zone, 层位, 地层]
  time: [time, ETIM, TIM, date, date time, timestamp, TWT, OWT, elapsed time]

# GR_EDIT and RHOB:2 are GR and RHOB, after every plain name.
suffixes: [edit, edited, ed, edt, despiked, corr, cor, corrected, final, merged, spliced, raw, log]

# possible: readings outside it become null. typical: a well's median, which settles a missing
# unit among `guesses`. believed: medians for which a stated unit stands (default: typical).
# borrows: names taken last, and only if no other curve of the job has taken them.
curves:
  GR:
    quantity: gamma
    aliases: [GR, GRC, ECGR, GR_EDTC, HGR, EHGR, SGR, HSGR, GRGC, GRD, GRS, GRR, GSGR, IDGR, GRTO, GAMMA, gamma ray, GAM, GAMM, GAMN, NGR, 自然伽马, 自然伽玛, 伽马, ГК]
    possible: [0, 9000]
    typical: [3, 300]
  RHOB:
    quantity: density
    aliases: [RHOB, RHOZ, DEN, ZDEN, ZDNC, DENS, RHO8, ROBB, BDCM, DLDN, DENB, density, bulk density, 密度, 补偿密度]
    guesses: [g/cm3, kg/m3]
    possible: [0.5, 6]
    typical: [1.1, 3.3]
  DRHO:
    quantity: density
    aliases: [DRHO, HDRA, ZCOR, DCOR, DLDC, DRH, density correction]
    possible: [-3, 3]
    typical: [-0.3, 0.3]
    believed: [-1, 1]
    formation_log: false
  NPHI:
    quantity: porosity
    aliases: [NPHI_LIM, NPHI_LS, NPHL, NPLS, NPRL, CNLS, NCNPL, TNPH_LIM, NPOR_LIM, NPHI, TNPH, NPOR, CNL, CNC, CNCF, CN, HTNP, APLC, NEU, PHIN, CNPOR, SNP, neutron, neutron porosity, 中子, 补偿中子, NPHI_SAN, NPHS, NPSS, NPRS, NPHI_DOL, NPHD]
    guesses: [v/v, "%"]
    possible: [-0.15, 1.2]
    typical: [0.01, 0.8]
  DT:
    quantity: slowness
    aliases: [DT, DTC, DTCO, AC, DTP, DT4P, DT24, DT35, DTLN, DTL, ACTC, sonic, 声波, 声波时差]
    guesses: [us/ft, us/m]
    possible: [30, 400]
    typical: [42, 190]
    believed: [37, 200]
  DTS:
    quantity: slowness
    aliases: [DTS, DTSM, DT4S, DTSH, ACS, shear sonic, 横波时差]
    guesses: [us/ft, us/m]
    possible: [50, 1500]
    typical: [70, 500]
    believed: [65, 800]
  RDEEP:
    quantity: resistivity
    aliases: [RDEEP, RDEP, RD, RESD, ILD, LLD, RILD, RLLD, HLLD, RLA5, AT90, AHT90, AF90, AO90, RT90, M2R9, HDRS, IDPH, IDID, DDLL, RT, RT_HRLT, deep resistivity, 深侧向, 深感应, 深电阻率]
    possible: [0.0001, 1000000]
    typical: [0.05, 100000]
  RMED:
    quantity: resistivity
    aliases: [RMED, RESM, ILM, RILM, RLA3, AT30, AHT30, AF30, AO30, RT30, M2R3, HMRS, IMPH, IDIM, medium resistivity, 中感应]
    borrows: [LLS, RLLS, HLLS, RS, 浅侧向]
    possible: [0.0001, 1000000]
    typical: [0.05, 100000]
  RSHAL:
    quantity: resistivity
    aliases: [RSHAL, RSHA, RESS, LLS, RLLS, HLLS, RS, SFLU, SFL, SFLA, RLA2, AT10, AHT10, AF10, AO10, RT10, M2R1, LL8, RLL3, LL3, IDL3, SGRD, DSLL, SN, shallow resistivity, 浅侧向, 八侧向, 浅电阻率]
    possible: [0.0001, 1000000]
    typical: [0.05, 100000]
  RXO:
    quantity: resistivity
    aliases: [RXO, RXOZ, RXO8, MSFL, MCFL, MLL, RMLL, RMIC, RXO_HRLT, 微球]
    possible: [0.0001, 1000000]
    typical: [0.05, 100000]
  CALI:
    quantity: diameter
    aliases: [CALI, CAL, HCAL, CALS, CALX, CAL1, C13, CLDC, DLCL, CALY, CAL2, caliper, calliper, 井径]
    guesses: [in, cm, mm]
    possible: [1, 60]
    typical: [5.5, 20]
    believed: [1.5, 40]
    formation_log: false
  BS:
    quantity: diameter
    aliases: [BS, BIT, BITS, bit size, 钻头直径]
    guesses: [in, cm, mm]
    possible: [1, 60]
    typical: [5.5, 20]
    believed: [1.5, 42]
    formation_log: false
  PEF:
    quantity: photoelectric
    aliases: [PEF, PE, PEFZ, PEF8, PDPE, DLPE, photoelectric factor, 光电吸收截面指数]
    possible: [0, 500]
    typical: [1, 15]
  SP:
    quantity: potential
    aliases: [SP, SPC, SPBL, IDSP, spontaneous potential, 自然电位, ПС]
    possible: [-990, 990]
    typical: [-500, 500]
