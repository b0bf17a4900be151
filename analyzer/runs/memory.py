"""What each stage's containers were, who chose that, and what would have done."""

from analyzer.detectors.shared.idle_memory import enough_container_mb, peak_mb_of, right_size
from analyzer.diagnosis.cost import MB_SECONDS_PER_GB_HOUR
from analyzer.diagnosis.result import Diagnosis
from analyzer.frames.settings import current_name, parse_integer
from analyzer.frozen import frozen
from analyzer.mechanics.memory import HEADROOM
from analyzer.model.job import Job
from analyzer.model.jvm import Jvm
from analyzer.model.knobs import Knob
from analyzer.model.prescription import Basis, Syntax
from analyzer.model.stage import Stage
from analyzer.patterns import regex

IDLE_RULE = "memory-waste"
SHORTAGE_RULES = ("out-of-memory", "container-memory-kill", "gc-pressure")
SHORTAGE_GROWTH = 1.5  # a stage that ran short shows only that it needs more; how much more is a guess
_SITE_FILE = regex(r"[\w.-]{1,100}-site\.xml")


@frozen(kw_only=True)
class Choice:
    """How one size was set."""

    key: str  # the one that this job's submitter would set
    site_key: str | None = None  # if it is a site's default: the key there, and the file
    site_file: str | None = None
    presumed: bool = False  # the input does not say where any setting came from, so it may well be the site's
    own: bool = False  # the job set it
    in_code: bool = False  # by a setter, which beats the command line
    final: bool = False


@frozen(kw_only=True)
class MemoryUse:
    stage: str
    noun: str
    jvm: Jvm
    granted_mb: int
    container: Choice
    options: Choice
    sort_mb: int | None  # the buffer that its tasks would allocate if they sorted, whether or not these did
    peak_mb: float | None
    enough_mb: int | None  # the least container for this run
    proven: bool  # or else that is only a lower bound, as where a task failed
    idle_s: float  # for how long its containers were held, as far as the job's account counts them as too large
    cluster: str | None
    syntax: Syntax


def memory_use(job: Job, diagnosis: Diagnosis) -> tuple[MemoryUse, ...]:
    if job.shares_one_jvm:
        return ()
    return tuple(filter(None, (_of_stage(job, diagnosis, stage) for stage in job.stages)))


def _of_stage(job: Job, diagnosis: Diagnosis, stage: Stage) -> MemoryUse | None:
    granted_mb = stage.jvm.granted_mb
    if not (granted_mb and stage.task_s and (basis := diagnosis.prescription.basis)):
        return None
    container, options = (_choice(job, basis, knob, stage) for knob in (Knob.CONTAINER_MB, Knob.JAVA_OPTIONS))
    if not (container and options):
        return None
    findings = [finding for finding in diagnosis.all_findings() if finding.stage in (None, stage.name)]
    size = right_size(job, stage, HEADROOM)  # as the rule asks, which has worked it out already
    peak_mb = size.peak_mb if size else peak_mb_of(job, stage)
    enough_mb = size.fits.container_mb if size else enough_container_mb(job, stage)
    if any(finding.rule in SHORTAGE_RULES for finding in findings):
        enough_mb = max(enough_mb or 0, round(granted_mb * SHORTAGE_GROWTH))
    idle_s = 0.0
    if enough_mb and enough_mb < granted_mb and diagnosis.gb_hours_idle:
        idle = sum(filter(None, (finding.gb_hours_wasted for finding in findings if finding.rule == IDLE_RULE)))
        idle_s = min(idle, diagnosis.gb_hours_idle) * MB_SECONDS_PER_GB_HOUR / (granted_mb - enough_mb)
    may_sort = stage.files or stage.outputs
    return MemoryUse(
        stage=stage.name,
        noun=stage.noun,
        jvm=stage.jvm,
        granted_mb=granted_mb,
        container=container,
        options=options,
        sort_mb=parse_integer(job.engine.knobs.value(Knob.SORT_BUFFER_MB, stage.name)) if may_sort else None,
        peak_mb=peak_mb,
        enough_mb=enough_mb,
        proven=size is not None,
        idle_s=min(idle_s, stage.task_s),
        cluster=job.settings.get("fs.defaultFS"),
        syntax=basis.syntax,
    )


def _choice(job: Job, basis: Basis, knob: Knob, stage: Stage) -> Choice | None:
    key = job.engine.knobs.key(knob, stage.name)
    setting = job.engine.knobs.setting(knob, stage.name)
    if key is None:
        return None
    if stage.jvm.options is not None and not job.tables.conf["origin"].count():
        usual_file = f"{key.partition('.')[0].replace('mapreduce', 'mapred')}-site.xml"
        return Choice(key=key, site_key=key, site_file=usual_file, presumed=True)
    if setting is None or setting.stock:
        return Choice(key=key)
    if site := _SITE_FILE.search(setting.origin or ""):
        return Choice(key=key, site_key=current_name(setting.key), site_file=site[0], final=setting.final)
    return Choice(key=key, own=True, in_code=key in basis.in_code, final=setting.final)
