//! How sure the edges and marks of an equivalence class are.
