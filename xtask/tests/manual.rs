//! The manual points only at what exists.

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

/// The Markdown files in and below `folder`, apart from build output and hidden folders.
fn pages(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let below = |path: PathBuf| match path.file_name().unwrap().to_string_lossy() {
        name if name == "target" || name.starts_with('.') => Vec::new(),
        _ if path.is_dir() => pages(&path),
        name => Vec::from_iter(name.ends_with(".md").then(|| path.clone())),
    };
    entries.flat_map(below).collect()
}

/// The lines outside code blocks.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    page.split("```").step_by(2).flat_map(str::lines)
}

/// The targets of a page's links and images.
fn links(page: &str) -> impl Iterator<Item = &str> {
    let outside_code = prose(page).flat_map(|line| line.split('`').step_by(2));
    outside_code.flat_map(|text| text.split("](").skip(1)).filter_map(|rest| rest.split(')').next())
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &str) -> impl Iterator<Item = String> {
    prose(page).filter(|line| line.starts_with('#')).map(|heading| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&c| c.is_alphanumeric() || c == '-' || c == '_').collect()
    })
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.into() } else { page.with_file_name(file) };
    target.exists() && (anchor.is_empty() || anchors(&read(&target)).any(|known| known == anchor))
}

#[test]
fn every_relative_link_resolves() {
    let mut broken = Vec::new();
    for page in pages(root()) {
        let text = read(&page);
        let dead = links(&text).filter(|link| !link.contains(':') && !resolves(&page, link));
        broken.extend(dead.map(|link| format!("{}: {link}", page.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");

    let readme = root().join("README.md");
    assert!(!resolves(&readme, "docs/missing.md") && !resolves(&readme, "docs/guide.md#missing"));
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = read(&root().join("README.md"));
    for page in pages(&root().join("docs")) {
        assert!(links(&readme).any(|link| root().join(link) == page), "{}", page.display());
    }
}

#[test]
fn every_misquotation_names_a_test() {
    let page = read(&root().join("docs/bounds.md"));
    let tests = read(&root().join("crates/learners/tests/main/pitfalls.rs"));
    let section = page.split("\n## ").find(|text| text.starts_with("Often misquoted")).unwrap();
    let rows: Vec<&str> = section.lines().filter(|line| line.starts_with('|')).skip(2).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let name = row.rsplit('`').nth(1).unwrap_or(row);
        assert!(tests.contains(&format!("fn {name}()")), "{name}");
    }
}
