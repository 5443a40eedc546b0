//! Serves the web client and the console. `make web` builds clients/web into web-bundle/, which is committed so that
//! building the server needs no Node.

use std::sync::LazyLock;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, Response, StatusCode, header};
use http_body_util::Full;
use sha2::{Digest, Sha256};

/// The page may load its own script, style and icon, call its own origin, and do nothing else. Trusted types shut
/// every way of turning a string into markup.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const PLAIN_TEXT: &str = "text/plain; charset=utf-8";
const HTML: &str = "text/html; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";

static ICON: &[u8] = include_bytes!("../../web-bundle/icon.svg");
static LICENSES: &[u8] = include_bytes!("../../web-bundle/licenses.txt");

struct Asset {
    path: &'static str,
    content_type: &'static str,
    body: &'static [u8],
    etag: String,
}

impl Asset {
    fn new(path: &'static str, content_type: &'static str, body: &'static [u8]) -> Self {
        let etag = format!("\"{}\"", hex::encode(&Sha256::digest(body)[..16]));
        Self { path, content_type, body, etag }
    }

    /// Compares weakly, because a proxy that compresses marks the tag as weak.
    fn is_cached_by(&self, request: &HeaderMap) -> bool {
        let lists = request.get_all(header::IF_NONE_MATCH).iter().filter_map(|list| list.to_str().ok());
        let mut tags = lists.flat_map(|list| list.split(',')).map(|tag| tag.trim().trim_start_matches("W/"));
        tags.any(|tag| tag == self.etag || tag == "*")
    }
}

static CLIENT: LazyLock<[Asset; 5]> = LazyLock::new(|| {
    [
        Asset::new("/", HTML, include_bytes!("../../web-bundle/index.html")),
        Asset::new("/app.js", SCRIPT, include_bytes!("../../web-bundle/app.js")),
        Asset::new("/app.css", STYLE, include_bytes!("../../web-bundle/app.css")),
        Asset::new("/icon.svg", "image/svg+xml", ICON),
        Asset::new("/licenses.txt", PLAIN_TEXT, LICENSES),
    ]
});

static CONSOLE: LazyLock<[Asset; 5]> = LazyLock::new(|| {
    [
        Asset::new("/", HTML, include_bytes!("../../web-bundle/console.html")),
        Asset::new("/console.js", SCRIPT, include_bytes!("../../web-bundle/console.js")),
        Asset::new("/console.css", STYLE, include_bytes!("../../web-bundle/console.css")),
        Asset::new("/icon.svg", "image/svg+xml", ICON),
        Asset::new("/licenses.txt", PLAIN_TEXT, LICENSES),
    ]
});

/// The page that a port serves at `/`.
#[derive(Clone, Copy)]
pub(super) enum Site {
    Client,
    Console,
}

impl Site {
    fn assets(self) -> &'static [Asset] {
        match self {
            Self::Client => &*CLIENT,
            Self::Console => &*CONSOLE,
        }
    }
}

/// Answers a request that is not gRPC. `path` is without the query.
pub(super) fn page(site: Site, method: &Method, path: &str, headers: &HeaderMap) -> Response<Full<Bytes>> {
    let path = if path == "/index.html" { "/" } else { path };
    let Some(asset) = site.assets().iter().find(|asset| asset.path == path) else {
        return respond(method, StatusCode::NOT_FOUND, PLAIN_TEXT, b"Nothing is here. The page is at /.\n");
    };
    if method != Method::GET && method != Method::HEAD {
        let mut response = respond(method, StatusCode::METHOD_NOT_ALLOWED, PLAIN_TEXT, b"Use GET or HEAD.\n");
        response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("GET, HEAD"));
        return response;
    }
    let status = if asset.is_cached_by(headers) { StatusCode::NOT_MODIFIED } else { StatusCode::OK };
    let mut response = respond(method, status, asset.content_type, asset.body);
    if let Ok(etag) = HeaderValue::from_str(&asset.etag) {
        response.headers_mut().insert(header::ETAG, etag);
    }
    response
}

fn respond(
    method: &Method,
    status: StatusCode,
    content_type: &'static str,
    body: &'static [u8],
) -> Response<Full<Bytes>> {
    let cached = status == StatusCode::NOT_MODIFIED;
    let sent = if cached || method == Method::HEAD { Bytes::new() } else { Bytes::from_static(body) };
    let mut response = Response::new(Full::new(sent));
    *response.status_mut() = status;
    let headers = response.headers_mut();
    if !cached {
        headers.insert(header::CONTENT_LENGTH, body.len().into());
    }
    for (name, value) in [
        (header::CONTENT_TYPE, content_type),
        // File names stay the same across versions, so a browser must ask each time.
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
    ] {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response
}

#[cfg(test)]
mod tests {
    use http_body::Body;

    use super::*;

    fn get(path: &str) -> Response<Full<Bytes>> {
        page(Site::Client, &Method::GET, path, &HeaderMap::new())
    }

    fn body_length(response: &Response<Full<Bytes>>) -> Option<u64> {
        response.body().size_hint().exact()
    }

    #[test]
    fn every_file_is_served_whole_under_the_policy() {
        let sites = [Site::Client, Site::Console];
        for (site, asset) in sites.into_iter().flat_map(|site| site.assets().iter().map(move |asset| (site, asset))) {
            let response = page(site, &Method::GET, asset.path, &HeaderMap::new());
            assert_eq!(response.status(), StatusCode::OK);
            assert_eq!(body_length(&response), Some(asset.body.len() as u64));
            assert_eq!(response.headers()[header::CONTENT_SECURITY_POLICY], CONTENT_SECURITY_POLICY);
            assert_eq!(response.headers()[header::X_CONTENT_TYPE_OPTIONS], "nosniff");
        }
    }

    #[test]
    fn only_a_matching_etag_saves_the_body() {
        let etag = get("/").headers()[header::ETAG].to_str().unwrap().to_owned();
        for (sent, status) in [
            (etag.clone(), StatusCode::NOT_MODIFIED),
            (format!("\"old\", W/{etag}"), StatusCode::NOT_MODIFIED),
            ("\"old\"".to_owned(), StatusCode::OK),
        ] {
            let headers = HeaderMap::from_iter([(header::IF_NONE_MATCH, sent.parse().unwrap())]);
            let response = page(Site::Client, &Method::GET, "/", &headers);
            assert_eq!(response.status(), status, "for {sent}");
            assert_eq!(body_length(&response) == Some(0), status == StatusCode::NOT_MODIFIED);
        }
    }

    #[test]
    fn head_gives_the_headers_without_the_body() {
        let response = page(Site::Client, &Method::HEAD, "/app.js", &HeaderMap::new());
        assert_eq!(response.headers(), get("/app.js").headers());
        assert_eq!(body_length(&response), Some(0));
    }

    #[test]
    fn other_paths_and_methods_are_refused() {
        assert_eq!(get("/../Cargo.toml").status(), StatusCode::NOT_FOUND);
        let response = page(Site::Client, &Method::POST, "/", &HeaderMap::new());
        assert_eq!(response.status(), StatusCode::METHOD_NOT_ALLOWED);
        assert_eq!(response.headers()[header::ALLOW], "GET, HEAD");
    }
}
