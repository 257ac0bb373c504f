fn main() -> std::process::ExitCode {
    kubectl_unstick::run()
}
