"""English word lists that tell gene names from other words. They were chosen on BC2GM train."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = _words("""
    a about above across after again against all along also although am among an and another any
    are as at be because been before being below between both but by can could did do does due
    during each either every few five for four from further had has have he her here him his how
    however if in into is it its itself many may me might more most much must my neither no nor not
    of off on once one only onto or other our out over per same several she should since six so
    some such ten than that the their them then there these they this those three through thus to
    too two under until up upon us very via was we were what when where whereas whether which while
    who whose why will with within without would yet you
""")

# Everyday words that gene lexicons list as names, or that a symbol becomes when case is ignored.
COMMON_WORDS = _words("""
    ache acid act acute add age aging aid aim air alien anchor antigen arc arch arm arms art arts bad
    bank bar base bed begin best beta bias big bit bite blast block bone boy brain bright cage call camp
    cans cap car card care case cast cat cell chip clamp clock coil cord cost cryptic cut cytokine
    cytoskeleton damage DNA-binding dream drop ear eat end envelope enzyme eye face fact factor far fast
    fat fate feat fed fell find fish fit fix flame flash flip flow gap gas gene goal got great gum hand
    heart helix hip hit hole hormone hot ice image impact inactive killer kinase lab lag lap large led
    leg ligand light limit lip liver lobe lung lymphocyte mail male man map march mark mask mass mater
    med membrane men met mice mid mild min minor mix mol muscle net neural nodal not novel nuclear obese
    obesity old pace pad pan par particle past patch pen peptide pet pig pigs pilot pin pit polymerase
    post pre pro protease protein rain raised rank ray receptor red rest ring RNA-binding rod sac salt
    scar sea sec see set sex sharp shot simple sit skip spatial spin spring stain star start step stop
    surface tag tail tap task tip tissue toe top trade traits transactivator trap trio truncated tube
    tumor type unit use van war wave white wire wish
""")

# Molecules that are not genes, methods, diseases, viruses and cell lines.
OTHER_ABBREVIATIONS = _words("""
    DNA RNA cDNA mRNA rRNA tRNA siRNA shRNA miRNA snRNA dsRNA ssDNA dsDNA mtDNA rDNA ORF UTR LTR SNP
    ATP ADP AMP GTP GDP cAMP cGMP NAD NADH NADP NADPH GABA NMDA EDTA DMSO SDS PBS PMA TPA LPS ROS
    CO2 O2 N2 H2O H2O2 NO NO2 SO2 NH2 Ca2 Mg2 Zn2 Mn2 Cu2 Fe2 NaCl KCl HCl pH PO2 PCO2 pO2 pCO2 PaO2
    PaCO2 VO2 FEV1 5-HT PGE1 PGE2 T1 T2 T3 T4 G0 G1 G2 CpG
    PCR RT-PCR qPCR ELISA EMSA FACS FISH HPLC NMR PAGE SDS-PAGE RACE RFLP CRISPR ChIP RNAi
    MRI MR CT PET EEG ECG EMG REM UV CNS CSF BP BMI HR PBMC ICU
    CI SD SE SEM AUC IC50 EC50 ED50 LD50 Kd Km kDa kD kb bp mM nM mL dL Hz kHz MHz Gy mV mmHg kPa
    AIDS AD PD MS CF COPD AML CML HCC SLE HIV HIV-1 HIV-2 HBV HCV HPV HSV HSV-1 EBV CMV HTLV-1 SV40
    HeLa CHO COS COS-1 COS-7 HEK293 HepG2 MCF-7 MCF7 K562 HL-60 U937 PC12 3T3 NIH3T3 mAb MAb
    TATA CAAT CCAAT ATG AUG CRE TRE SRE GRE UAS NLS EST YAC snRNP pre-mRNA COOH HCO3 SaO2 cmH2O mCi
    microM ALL BMD CBF rCBF GFR CTL NSAID AAV SIV HCMV HTLV MRSA IVF BAL Ser Thr Tyr Cys Lys Arg Gly
    NIH USA UK WHO
""")

GREEK_LETTERS = _words("alpha beta gamma delta epsilon zeta eta theta kappa lambda sigma")
ROMAN_NUMERALS = _words("I II III IV V VI VII VIII IX X XI XII XIII")
SPECIES = _words("human mouse murine rat bovine chicken avian yeast drosophila xenopus mammalian")

STOP_WORDS = FUNCTION_WORDS | COMMON_WORDS | OTHER_ABBREVIATIONS | GREEK_LETTERS | ROMAN_NUMERALS | SPECIES

# Nouns that end a name and belong to it: "p53 gene", "insulin receptor".
HEAD_NOUNS = _words("""
    activator allele antigen cdna chain domain enhancer factor family gene homolog homologue hormone
    isoform locus mrna mutant oncogene operon product promoter protein proto-oncogene receptor reporter
    site subunit transcript transporter
""")

# Nouns that show the symbol before them to be something else: "A375 cells".
OTHER_NOUNS = _words("""
    analysis assay cell day fibroblast group infection line method mice patient phase rat scan score
    strain study syndrome system test therapy treatment trial value virus
""")

# They end as the names of enzymes do.
NOT_ENZYMES = _words("""
    anaphase base case cease chase database decrease disease ease increase interphase kilobase metaphase
    phase phrase please prophase purchase release showcase staircase telophase
""")

# They can stand before "protein" or "kinase" without being part of a name.
VAGUE_WORDS = _words("""
    active additional binding bound candidate cellular certain common corresponding different distinct
    endogenous entire essential first fusion high important known large low major multiple mutant new
    normal novel nuclear potential putative recombinant regulatory related reporter risk second similar
    single small specific structural target total transcription unique various viral wild-type
""")


def is_stop_word(name: str) -> bool:
    """Whether a name is listed, or has no letter. Case counts: "was" and "Was" are words, but WAS is a gene."""
    return name in STOP_WORDS or (name.istitle() and name.lower() in STOP_WORDS) or not any(map(str.isalpha, name))
