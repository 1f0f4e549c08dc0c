\name{stability_bound}
\alias{stability_bound}
\title{Error Bounds of Stability Selection}
\description{Given two of \code{q}, \code{cutoff} and \code{pfer}, finds the third. It needs no data.}
\usage{
stability_bound(p, q = NULL, cutoff = NULL, pfer = NULL, bound = "unimodal",
  n_pairs = 50)
}
\arguments{
\item{p}{The number of clusters to select from.}
\item{q}{The number that each half-sample may select.}
\item{cutoff}{The share of half-samples that must select a cluster.}
\item{pfer}{The bound on the expected number of noise clusters reported.}
\item{bound}{The assumption: \code{"none"} (Meinshausen and Bühlmann 2010), \code{"unimodal"} or \code{"r-concave"}
  (Shah and Samworth 2013).}
\item{n_pairs}{The number of complementary pairs.}
}
\value{A list with all six, and the \code{assumption} in words.}
\examples{
stability_bound(1000, cutoff = 0.75, pfer = 1)
}
