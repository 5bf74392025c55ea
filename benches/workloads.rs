//! Every workload on every store under criterion, at 100,000 objects.
//!
//! A pattern picks some: `cargo bench -- 'owning/burst'`.

use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use support::objects::{Large, Object, Owning, Plain};
use support::workloads::{ALL, contenders};

const SIZE: usize = 100_000;

fn workloads<O: Object>(criterion: &mut Criterion) {
    for &workload in ALL {
        let mut group = criterion.benchmark_group(format!("{}/{workload}", O::NAME));
        group.sampling_mode(SamplingMode::Flat);
        for (name, set_up) in contenders::<O>(workload) {
            // Set up at first use, so that rows that are filtered out cost nothing.
            let mut job = None;
            group.bench_function(name, |bencher| {
                let job = job.get_or_insert_with(|| set_up(SIZE));
                bencher.iter(|| job.run());
            });
        }
        group.finish();
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500));
    targets = workloads::<Plain>, workloads::<Owning>, workloads::<Large>
}
criterion_main!(benches);
