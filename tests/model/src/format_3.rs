//! Puts a JSON save in format 3, which has no writer, so that its reader can be tested. The suite
//! includes this file too.

use serde_json::{Value, json};

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn pool_in_format_3(pool: &Value) -> Value {
    let (ledger, mut objects) = (&pool[0], items(&pool[1]));
    let mut state =
        json!({"prefabs": [], "suspended": [], "spare": {"unloaded": ledger["unloaded"]}});
    ["slots", "now", "timers", "peak"].into_iter().for_each(|key| state[key] = ledger[key].clone());
    for own in items(&ledger["prefabs"]) {
        let mut prefab = own["counters"].clone();
        ["name", "free", "retired", "peak"]
            .into_iter()
            .for_each(|key| prefab[key] = own[key].clone());
        prefab["live"] = items(&own["live"]).map(|slot| json!([slot, objects.next()])).collect();
        state["prefabs"].as_array_mut().unwrap().push(prefab);
    }
    for (place, own) in items(&ledger["prefabs"]).enumerate() {
        for slot in items(&own["suspended"]) {
            let left =
                items(&ledger["paused"]).find(|timer| timer[0] == *slot).map(|timer| &timer[1]);
            let held = json!({"prefab": place, "slot": slot, "ticks_left": left, "object": objects.next()});
            state["suspended"].as_array_mut().unwrap().push(held);
        }
    }
    state
}

pub fn in_format_3(save: &Value) -> Value {
    let place = |pool: &Value| {
        json!(pool[0]["prefabs"][0].get("name").map(|name| (name, pool_in_format_3(pool))))
    };
    let state = match save["state"].get(3) {
        Some(pools) => items(pools).map(place).collect(),
        None => pool_in_format_3(&save["state"]),
    };
    json!({"format_version": 3, "state": state})
}
