//! Drives the built plugin against real control planes.

#[path = "../support/mod.rs"]
mod support;

mod chain;
mod gates;
mod mishap;
mod stack;
mod stage;
mod staged;

mod admission;
mod api_service;
mod backup;
mod built_in;
mod completion;
mod consent;
mod controller;
mod conversion;
mod crd;
mod credentials;
mod debris;
mod exemption;
mod false_results;
mod faults;
mod fence;
mod forecast;
mod habits;
mod hidden_dangers;
mod history;
mod kill;
mod listing;
mod malformed;
mod many;
mod namespace;
mod node;
mod one_plan;
mod owners;
mod permissions;
mod pod;
mod prices;
mod recording;
mod repair;
mod rescue;
mod rescue_doomed;
mod rescue_first;
mod rescue_races;
mod rescue_resume;
mod rescue_way_back;
mod screen;
mod scripts;
mod service;
mod shells;
mod snapshot;
mod storage;
mod target;
