//! One engine, with one game's file loaded into it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use parlor_games::{Description, Fault};
use rquickjs::context::intrinsic::{Eval, Json, MapSet, Promise, Proxy, RegExp, RegExpCompiler, TypedArrays};
use rquickjs::{Context, Ctx, Module, Runtime, Value};

use super::advice::advice_for_error;
use super::budget::{Gate, Meter};
use super::calls::Calls;
use super::exports::Exports;
use super::host::{self, Console, Host};
use super::source::Source;
use super::thrown::{Kind, MODULE, Thrown};
use crate::hooks::{Purpose, Result, Work};
use crate::limits::{Budget, CALL, LOAD};

/// The language without its clocks, and without `WeakRef`, which would show when garbage is collected.
type Language = (Eval, RegExpCompiler, RegExp, Json, Proxy, MapSet, TypedArrays, Promise);

/// Half of what Rust gives a thread, and enough for some thousand nested calls.
const STACK_BYTES: usize = 1 << 20;

pub(super) struct Instance {
    context: Context,
    pub source: Source,
    pub meter: Arc<Mutex<Meter>>,
    pub host: Arc<Mutex<Host>>,
    /// A call was cut off, and may have left the script's own caches half built.
    pub cut_off: AtomicBool,
}

impl Instance {
    /// Also gives the game's id and description. `console` gets what the top level logs.
    pub fn new(source: &Source, console: Option<Console>) -> Result<(Self, (String, Description))> {
        let failed = |error: rquickjs::Error| source.fault(None, format!("cannot be given an engine: {error}"));
        let runtime = Runtime::new().map_err(failed)?;
        let (meter, host) = (Arc::<Mutex<Meter>>::default(), Host { console, ..Host::default() });
        let ticked = meter.clone();
        runtime.set_interrupt_handler(Some(Box::new(move || ticked.lock().tick())));
        runtime.set_max_stack_size(STACK_BYTES);
        runtime.set_memory_limit(LOAD.memory);
        meter.lock().begin_work(LOAD, None);

        let (context, host) = (Context::custom::<Language>(&runtime).map_err(failed)?, Arc::new(Mutex::new(host)));
        let instance = Self { context, source: source.clone(), meter, host, cut_off: AtomicBool::new(false) };
        let declared = instance.context.with(|js| instance.load(&js))?;
        runtime.set_memory_limit(runtime.memory_usage().malloc_size as usize + CALL.memory);
        Ok((instance, declared))
    }

    fn load(&self, js: &Ctx<'_>) -> Result<(String, Description)> {
        let text = self.source.text()?;
        let failed = |error| self.load_fault(js, text, error);
        let ctx = host::install(js, &self.host).map_err(failed)?;
        let run = || -> rquickjs::Result<Value<'_>> {
            let (module, done) = Module::declare(js.clone(), MODULE, text)?.eval()?;
            done.finish::<()>()?;
            module.namespace()?.get("default")
        };
        let exports = Exports::find(&self.source, run().map_err(failed)?, ctx, &failed)?;
        let declared = exports.declared(&self.source, &failed)?;
        exports.keep_in(js);
        Ok(declared)
    }

    /// No match has begun, so whatever the script says can be shown.
    fn load_fault(&self, js: &Ctx<'_>, text: &str, error: rquickjs::Error) -> Box<Fault> {
        let overrun = self.meter.lock().overrun.take();
        let Thrown { line, message, kind } = Thrown::catch(js, error);
        let line = line.or_else(|| (1..).zip(text.lines()).find(|(_, text)| text.starts_with("import")).map(|it| it.0));
        let code = line.and_then(|line| text.lines().nth(line as usize - 1)).unwrap_or_default();
        let problem = match overrun {
            Some(limit) => format!("loading it takes over {limit}; look for a loop that does not end"),
            None if kind == Kind::OutOfMemory => format!("loading it takes over {} MiB; keep less", LOAD.memory >> 20),
            None if kind == Kind::Explained => message,
            None => advice_for_error(&message, code).unwrap_or(format!("{message}; mend that line")),
        };
        self.source.fault(line.or(self.source.fault_at("", "").line), problem)
    }

    pub fn run(
        &self,
        purpose: Purpose,
        console: Option<Console>,
        gate: Option<Arc<Gate>>,
        work: Work<'_>,
    ) -> Result<()> {
        let generous = Budget { steps: 2 * CALL.steps, cpu: 4 * CALL.cpu, ..CALL };
        self.meter.lock().begin_work(if purpose == Purpose::Show { generous } else { CALL }, gate);
        self.host.lock().console = console;
        let result = self.context.with(|js| Calls::new(self, js).map(|mut calls| work(&mut calls)));
        self.meter.lock().end_work();
        result
    }

    /// Whether it may be used again. Nothing runs a script's promises, so they would pile up.
    pub fn is_sound(&self) -> bool {
        !self.cut_off.load(Relaxed) && !self.context.runtime().is_job_pending()
    }
}
